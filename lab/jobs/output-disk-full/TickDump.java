package com.example.market;

import java.io.IOException;
import org.apache.spark.sql.SparkSession;

public final class TickDump {
  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("tick-dump").getOrCreate()) {
      spark.range(0, 2_000_000, 1, 4).selectExpr("id", "rand(1) as price").write().csv("out/ticks");
    }
  }
}
