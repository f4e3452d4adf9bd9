package com.example.plant;

import org.apache.spark.sql.SparkSession;

public final class SensorVault {
  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().appName("sensor-vault").getOrCreate()) {
      spark
          .range(0, 1_600_000, 1, 4)
          .selectExpr("id", "concat('line-', id % 40, '/probe-', xxhash64(id), '/ok') reading")
          .write()
          .parquet("out/readings");
    }
  }
}
