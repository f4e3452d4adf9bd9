package com.example.depot;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.sql.ForeachWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;

public final class ParcelLabels {
  private static final Path INBOX = Path.of("in/manifests");
  private static final int QUIET_MANIFESTS = 4;
  private static final int SHIFT_SECONDS = 21;

  /** Stands in for rendering and printing a label. */
  public static final class LabelWriter extends ForeachWriter<Row> {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean open(long partition, long epoch) {
      return true;
    }

    @Override
    public void process(Row parcel) {
      LockSupport.parkNanos(10_000_000);
    }

    @Override
    public void close(Throwable error) {}
  }

  private static void deliver(int manifest) throws IOException {
    StringBuilder parcels = new StringBuilder();
    for (int parcel = manifest * 50; parcel < (manifest + 1) * 50; parcel++) {
      parcels.append(parcel).append(",route-").append(parcel % 40).append('\n');
    }
    Path upload = Files.writeString(INBOX.resolveSibling("upload.csv"), parcels);
    Files.move(upload, INBOX.resolve(manifest + ".csv"));
  }

  public static void main(String[] args)
      throws IOException, InterruptedException, TimeoutException {
    Files.createDirectories(INBOX);
    deliver(0);
    SparkSession spark = SparkSession.builder().appName("parcel-labels").getOrCreate();
    StreamingQuery query =
        spark
            .readStream()
            .schema("parcel long, route string")
            .csv(INBOX.toString())
            .writeStream()
            .queryName("parcel_labels")
            .foreach(new LabelWriter())
            .option("checkpointLocation", "checkpoints/parcel_labels")
            .trigger(Trigger.ProcessingTime("2 seconds"))
            .start();
    while (query.isActive() && query.lastProgress() == null) {
      Thread.sleep(100);
    }

    // Manifests keep arriving until the first batch that ends after the shift.
    long shiftEnd = System.nanoTime() + TimeUnit.SECONDS.toNanos(SHIFT_SECONDS);
    int batchesInShift = 0;
    for (int manifest = 1; query.isActive(); manifest++) {
      int batches = query.recentProgress().length;
      if (System.nanoTime() < shiftEnd) {
        batchesInShift = batches;
      } else if (batches > batchesInShift) {
        break;
      }
      deliver(manifest);
      Thread.sleep(manifest <= QUIET_MANIFESTS ? 1000 : 200);
    }
    query.stop();
    spark.stop();
  }
}
