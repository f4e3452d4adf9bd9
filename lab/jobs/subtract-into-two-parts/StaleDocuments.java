package com.example.search;

import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

public final class StaleDocuments {
  public static void main(String[] args) {
    int partitions = Integer.parseInt(args[0]);
    SparkSession spark = SparkSession.builder().appName("stale-documents").getOrCreate();
    JavaPairRDD<Long, String> indexed =
        spark
            .range(0, 400_000, 1, 24)
            .javaRDD()
            .mapToPair(id -> new Tuple2<>(id, ("doc " + (1_000_000 + id) + " ").repeat(340)));
    JavaPairRDD<Long, Boolean> live =
        spark.range(0, 390_000, 1, 4).javaRDD().mapToPair(id -> new Tuple2<>(id, true));
    indexed.subtractByKey(live, partitions).keys().saveAsTextFile("out/stale");
    spark.stop();
  }
}
