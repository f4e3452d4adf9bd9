package com.example.live;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import scala.Tuple2;

/** Jobs to watch. Each argument is one step, and a comment marks each line that tests expect. */
public final class Troubles {
  private static final Object DEBITS = new Object();
  private static final Object CREDITS = new Object();

  /** Local files with an object store's delay on each listing. */
  public static final class Bucket extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("bucket:///");
    }

    @Override
    public FileStatus[] listStatus(Path folder) throws IOException {
      LockSupport.parkNanos(40_000_000);
      return super.listStatus(folder);
    }
  }

  /** A step with no end of its own lasts until the test makes this file. */
  private static boolean isToldToGoOn() {
    return new File("go").delete();
  }

  private static void book(int transfer) throws InterruptedException {
    if (transfer < 20) {
      Thread.sleep(100);
      return;
    }
    boolean refund = transfer % 2 == 1;
    synchronized (refund ? CREDITS : DEBITS) {
      Thread.sleep(1500);
      synchronized (refund ? DEBITS : CREDITS) { // deadlock
        System.out.println("booked " + transfer);
      }
    }
  }

  private static long stepsToOne(long start) {
    long steps = 0;
    for (long n = start; n != 1; steps++) { n = n % 2 == 0 ? n / 2 : 3 * n + 1; } // spin
    return steps;
  }

  private static void awaitApproval() throws InterruptedException {
    while (!isToldToGoOn()) {
      Thread.sleep(200); // pause
    }
  }

  private static void findUploads(JavaSparkContext sc) throws IOException {
    File root = new File("devices").getAbsoluteFile();
    IntStream.range(0, 50).forEach(device -> new File(root, "device-" + device).mkdirs());
    new File(root, "device-0/today.log").createNewFile();
    sc.hadoopConfiguration().set("fs.bucket.impl", Bucket.class.getName());
    while (!isToldToGoOn()) {
      sc.textFile("bucket://" + root + "/*/*.log").partitions(); // list
    }
  }

  private static void addFlags(SparkSession spark) {
    Dataset<Row> titles = spark.range(100).toDF();
    for (int genre = 0; !isToldToGoOn(); genre++) {
      titles = titles.withColumn("g" + genre, col("id").equalTo(genre)); // plan
    }
  }

  /** Only the rows of the first partition have large attachments. */
  private static Tuple2<Integer, byte[]> attach(int row) throws InterruptedException {
    boolean large = row < 50;
    byte[] attachment = new byte[large ? 1 << 20 : 1 << 10];
    new Random(row).nextBytes(attachment);
    Thread.sleep(20);
    return new Tuple2<>(row, attachment);
  }

  public static void main(String[] steps) throws InterruptedException, IOException {
    SparkSession spark = SparkSession.builder().appName("troubles").getOrCreate();
    JavaSparkContext sc = JavaSparkContext.fromSparkContext(spark.sparkContext());
    for (String step : steps) {
      switch (step) {
        case "deadlock" -> sc.parallelize(IntStream.range(0, 22).boxed().toList(), 22).foreach(Troubles::book);
        case "spin" -> {
          UDF1<Long, Long> count = Troubles::stepsToOne;
          spark.range(0, 4000, 1, 16).select(udf(count, DataTypes.LongType).apply(col("id"))).collect();
        }
        case "pause" -> awaitApproval();
        case "list" -> findUploads(sc);
        case "plan" -> addFlags(spark);
        case "lopsided" -> sc.parallelize(IntStream.range(0, 800).boxed().toList(), 16)
            .mapToPair(Troubles::attach).partitionBy(new HashPartitioner(4)).count();
        case "steady" -> {
          while (!isToldToGoOn()) {
            sc.parallelize(IntStream.range(0, 40).boxed().toList(), 40).foreach(row -> Thread.sleep(300));
          }
        }
        case "healthy" -> {
          for (int day = 0; day < 3; day++) {
            spark.range(0, 3_000_000, 1, 8).groupBy(col("id").mod(1000 + day)).count().collect();
          }
        }
        default -> throw new IllegalArgumentException(step);
      }
    }
    spark.stop();
  }
}
