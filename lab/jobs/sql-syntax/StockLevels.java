package com.example.stock;

import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

public final class StockLevels {
  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("stock-levels").getOrCreate()) {
      Dataset<Row> stock = spark.range(1000).selectExpr("id % 10 as depot", "id as units");
      stock.createOrReplaceTempView("stock");
      String depots = String.join(", ", List.of("1", "4", "7"));
      String filter = "depot IN (" + depots;
      spark.sql("SELECT depot, sum(units) FROM stock WHERE " + filter + " GROUP BY 1").show();
    }
  }
}
