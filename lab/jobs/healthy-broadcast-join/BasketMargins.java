package com.example.retail;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

public final class BasketMargins {
  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().appName("basket-margins").getOrCreate()) {
      Dataset<Row> products =
          spark
              .range(0, 200_000, 1, 2)
              .selectExpr("id product", "concat('aisle-', id % 60) aisle", "id % 35 margin");
      Dataset<Row> lines =
          spark
              .range(0, 40_000_000, 1, 8)
              .selectExpr("pmod(xxhash64(id), 200000) product", "id % 5 + 1 units");
      lines
          .join(products.hint("broadcast"), "product")
          .selectExpr("aisle", "units * margin earned")
          .groupBy("aisle")
          .sum("earned")
          .write()
          .parquet("out/margins");
    }
  }
}
