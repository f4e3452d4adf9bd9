package com.example.risk;

import static org.apache.spark.sql.functions.expr;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

public final class MortgageStress {
  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().appName("mortgage-stress").getOrCreate()) {
      Dataset<Row> mortgages =
          spark
              .range(0, 25_000_000, 1, 8)
              .selectExpr(
                  "id % 60 region",
                  "50000 + pmod(xxhash64(id), 400000) owed",
                  "60 + pmod(xxhash64(id, 1), 300) months");
      Dataset<Row> scenarios =
          spark.sql("SELECT * FROM VALUES (0.002D), (0.004D), (0.006D) AS scenarios(rate)");
      mortgages
          .crossJoin(scenarios)
          .groupBy("region", "rate")
          .agg(expr("avg(owed * rate / (1 - pow(1 + rate, -months)))").as("instalment"))
          .write()
          .parquet("out/instalments");
    }
  }
}
