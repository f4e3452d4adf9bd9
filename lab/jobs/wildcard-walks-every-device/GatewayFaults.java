package com.example.fleet;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

public final class GatewayFaults {
  private static final Path MANIFEST = Path.of("in/uploads-2024-05-02.txt");

  /** Local files with an object store's delay on each listing. */
  public static final class BucketFileSystem extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("bucket:///");
    }

    @Override
    public String getScheme() {
      return "bucket";
    }

    @Override
    public FileStatus[] listStatus(org.apache.hadoop.fs.Path folder) throws IOException {
      LockSupport.parkNanos(40_000_000);
      return super.listStatus(folder);
    }
  }

  /** Every gateway has an old dump, and one in sixty has uploaded another today. */
  private static String createDumps() throws IOException {
    Path root = Path.of("in/dumps").toAbsolutePath();
    String dump = "INFO link up\nWARN weak signal\nINFO sync\nERROR reset\n".repeat(50_000);
    List<String> uploads = new ArrayList<>();
    for (int gateway = 0; gateway < 480; gateway++) {
      Path folder = Files.createDirectories(root.resolve("gateway-" + gateway));
      Files.writeString(folder.resolve("2024-01-15T0900.log"), "INFO installed\n");
      if (gateway % 60 == 0) {
        uploads.add("bucket://" + Files.writeString(folder.resolve("2024-05-02T0410.log"), dump));
      }
    }
    Files.write(MANIFEST, uploads);
    return "bucket://" + root;
  }

  public static void main(String[] args) throws IOException {
    String root = createDumps();
    SparkConf conf =
        new SparkConf()
            .setAppName("gateway-faults")
            .set("spark.hadoop.fs.bucket.impl", BucketFileSystem.class.getName());
    try (JavaSparkContext context = new JavaSparkContext(conf)) {
      String today =
          args[1].equals("a")
              ? root + "/*/2024-05-02T*.log"
              : String.join(",", Files.readAllLines(MANIFEST));
      System.out.println(context.textFile(today).map(line -> line.split(" ")[0]).countByValue());
    }
  }
}
