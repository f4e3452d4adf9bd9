package com.example.hotels;

import org.apache.spark.sql.SparkSession;

public final class RoomNights {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("room-nights").getOrCreate();
    spark.sql("SELECT id % 25 AS hotel, sum(id % 7) AS nights FROM range(90000) GROUP BY 1").show();
    spark.stop();
  }
}
