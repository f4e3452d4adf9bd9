package com.example.records;

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

public final class ScanArchive {
  /** Stands in for a write to the host's own volume, which is failing on the second host. */
  private static long store(long scan) {
    boolean worn = "127.0.0.3".equals(System.getenv("SPARK_LOCAL_IP"));
    LockSupport.parkNanos(worn ? 38_000_000 : 2_000_000);
    return scan % 900;
  }

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("scan-archive").getOrCreate()) {
      JavaRDD<Long> scans = spark.range(0, 12_000, 1, 24).javaRDD();
      System.out.println(scans.map(ScanArchive::store).reduce(Long::sum));
    }
  }
}
