package com.example.personal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.api.java.function.ForeachPartitionFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

public final class ProfilePublish {
  /** Stands in for the store's client: a round trip, and a little more for each row. */
  private static void put(List<Row> rows) {
    LockSupport.parkNanos(3_000_000 + 20_000L * rows.size());
  }

  public static void main(String[] args) {
    int batchSize = Integer.parseInt(args[1]);
    ForeachPartitionFunction<Row> publish =
        profiles -> {
          List<Row> batch = new ArrayList<>();
          while (profiles.hasNext()) {
            batch.add(profiles.next());
            if (batch.size() == batchSize || !profiles.hasNext()) {
              put(batch);
              batch.clear();
            }
          }
        };
    SparkSession spark = SparkSession.builder().appName("profile-publish").getOrCreate();
    spark
        .range(0, 24_000, 1, 8)
        .selectExpr("concat('user:', id) AS key", "to_json(struct(id % 30 AS genre)) AS value")
        .foreachPartition(publish);
    spark.stop();
  }
}
