package com.example.service;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

public final class OpenRepairs {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("open-repairs").getOrCreate();
    Dataset<Row> repairs =
        spark.range(0, 9000, 1, 4).selectExpr("id % 300 AS van", "id % 3 AS status").as("r");
    Dataset<Row> vans = spark.range(300).selectExpr("id AS van", "id % 2 AS status").as("v");
    System.out.println("repairs: " + repairs.count());
    repairs.join(vans, "van").groupBy("status").count().show();
    spark.stop();
  }
}
