package com.example.fleet;

import static org.apache.spark.sql.functions.sum;

import java.io.IOException;
import org.apache.spark.sql.SparkSession;

public final class FuelUse {
  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("fuel-use").getOrCreate()) {
      spark
          .read()
          .schema("vehicle int, depot int, km int, litres double")
          .csv(args[0])
          .groupBy("depot")
          .agg(sum("litres").divide(sum("km")).as("litres_per_km"))
          .write()
          .parquet("out/depots");
    }
  }
}
