package com.example.elections;

import java.util.Iterator;
import org.apache.spark.api.java.function.MapGroupsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

public final class BallotTotals {
  private static Tuple2<Long, Long> total(Long district, Iterator<Row> ballots) {
    long points = 0;
    while (ballots.hasNext()) {
      points += ballots.next().getLong(1);
    }
    return new Tuple2<>(district, points);
  }

  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().appName("ballot-totals").getOrCreate()) {
      Dataset<Row> ballots =
          spark
              .range(0, 14_000_000, 1, 8)
              .selectExpr("pmod(xxhash64(id), 650) district", "pmod(xxhash64(id, 1), 10) points");
      Dataset<?> totals =
          args[1].equals("a")
              ? ballots
                  .groupBy("district")
                  .as(Encoders.LONG(), ballots.encoder())
                  .mapGroups(
                      (MapGroupsFunction<Long, Row, Tuple2<Long, Long>>) BallotTotals::total,
                      Encoders.tuple(Encoders.LONG(), Encoders.LONG()))
              : ballots.groupBy("district").sum("points");
      totals.toDF("district", "points").write().parquet("out/totals");
    }
  }
}
