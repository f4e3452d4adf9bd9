package com.example.climate;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.sum;

import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

public final class StationRainfall {
  private static final long STATION = 217;

  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().appName("station-rainfall").getOrCreate()) {
      Dataset<Row> all = spark.read().parquet("in/observations");
      Dataset<Row> ours =
          args[1].equals("a")
              ? all.filter((FilterFunction<Row>) row -> row.getLong(0) == STATION)
              : all.filter(col("station").equalTo(STATION));
      ours.groupBy("month").agg(sum("gauge_0").as("rain")).write().parquet("out/rainfall");
    }
  }
}
