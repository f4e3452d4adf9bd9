package com.example.facilities;

import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

public final class DoorBadges {
  private static final int BATCHES = 8;

  public static void main(String[] args) throws StreamingQueryException, TimeoutException {
    SparkSession spark = SparkSession.builder().appName("door-badges").getOrCreate();
    StreamingQuery query =
        spark
            .readStream()
            .format("rate")
            .option("rowsPerSecond", 20)
            .option("numPartitions", 1)
            .load()
            .selectExpr("timestamp", "value % 12 as door", "pmod(hash(value), 900) as badge")
            .writeStream()
            .queryName("door_badges")
            .format("json")
            .option("checkpointLocation", "checkpoints/door_badges")
            .trigger(Trigger.ProcessingTime("3 seconds"))
            .start("out/badges");
    while (query.isActive() && query.recentProgress().length < BATCHES) {
      query.awaitTermination(100);
    }
    query.stop();
    spark.stop();
  }
}
