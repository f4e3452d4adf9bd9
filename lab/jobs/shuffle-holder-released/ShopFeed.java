package com.example.feeds;

import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

public final class ShopFeed {
  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("shop-feed");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      sc.parallelize(IntStream.range(0, 8000).boxed().toList(), 8)
          .mapToPair(sale -> new Tuple2<>(sale % 100, sale))
          .reduceByKey(Integer::sum, 10)
          .coalesce(1)
          .foreach(shop -> Thread.sleep(120));
    }
  }
}
