package com.example.alerts;

import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

public final class PriceAlerts {
  private static String check(long tick) throws InterruptedException {
    Thread.sleep(50);
    return "tick " + tick + (tick % 17 == 0 ? " alert" : " quiet");
  }

  public static void main(String[] args) throws Exception {
    SparkSession spark = SparkSession.builder().appName("price-alerts").getOrCreate();
    spark
        .readStream()
        .format("rate-micro-batch")
        .option("rowsPerBatch", 200)
        .option("numPartitions", 4)
        .load()
        .select("value")
        .as(Encoders.LONG())
        .map((MapFunction<Long, String>) PriceAlerts::check, Encoders.STRING())
        .writeStream()
        .format("text")
        .option("checkpointLocation", "state/alerts")
        .start("out/alerts")
        .awaitTermination(40_000);
    spark.stop();
  }
}
