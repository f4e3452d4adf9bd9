package com.example.transit;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

public final class BikeDocks {
  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("bike-docks").getOrCreate()) {
      JavaSparkContext sc = new JavaSparkContext(spark.sparkContext());
      JavaPairRDD<Long, String> docks =
          spark.range(0, 900, 1, 2).javaRDD().mapToPair(id -> new Tuple2<>(id, "ward-" + id % 30));
      JavaPairRDD<Long, Long> rides =
          spark
              .range(0, 5_000_000, 1, 8)
              .javaRDD()
              .mapToPair(id -> new Tuple2<>(id % 900, id % 50));
      JavaPairRDD<String, Long> minutes;
      if (args[1].equals("a")) {
        minutes = rides.join(docks).values().mapToPair(Tuple2::swap);
      } else {
        Broadcast<Map<Long, String>> wards = sc.broadcast(new HashMap<>(docks.collectAsMap()));
        minutes = rides.mapToPair(ride -> new Tuple2<>(wards.value().get(ride._1()), ride._2()));
      }
      System.out.println(minutes.reduceByKey(Long::sum).collect());
    }
  }
}
