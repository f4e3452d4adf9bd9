package com.example.catalog;

import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

public final class Reindex {
  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("catalog-reindex");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      sc.parallelize(IntStream.range(0, 400).boxed().toList(), 16)
          .foreach(document -> Thread.sleep(60));
    }
  }
}
