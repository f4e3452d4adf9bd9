package com.example.payments;

import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

public final class Settlement {
  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("card-settlement");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      sc.parallelize(IntStream.range(0, 800).boxed().toList(), 40)
          .foreach(payment -> Thread.sleep(50));
    }
  }
}
