package com.example.identity;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.sql.SparkSession;

public final class HourlyLogins {
  /** Local files with an object store's delay on each listing. */
  public static final class LakeFileSystem extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("lake:///");
    }

    @Override
    public String getScheme() {
      return "lake";
    }

    @Override
    public FileStatus[] listStatus(org.apache.hadoop.fs.Path folder) throws IOException {
      LockSupport.parkNanos(20_000_000);
      return super.listStatus(folder);
    }
  }

  private static String createLake() throws IOException {
    Path root = Path.of("in/logins").toAbsolutePath();
    for (int day = 1; day <= 30; day++) {
      for (int hour = 0; hour < 24; hour++) {
        Path folder = Files.createDirectories(root.resolve("day=" + day + "/hour=" + hour));
        Files.writeString(folder.resolve("part-0.csv"), "web,1\napp,0\napp,1\n".repeat(500));
      }
    }
    return "lake://" + root;
  }

  public static void main(String[] args) throws IOException {
    String root = createLake();
    try (SparkSession spark =
        SparkSession.builder()
            .appName("hourly-logins")
            .config("spark.hadoop.fs.lake.impl", LakeFileSystem.class.getName())
            .getOrCreate()) {
      spark
          .read()
          .schema("client string, ok int")
          .option("basePath", root)
          .csv(args[1].equals("a") ? root : root + "/day=30")
          .where("day = 30")
          .groupBy("hour", "client")
          .avg("ok")
          .show();
    }
  }
}
