package com.example.retail;

import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

public final class StorePairs {
  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("store-pairs");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      JavaRDD<Integer> stores = sc.parallelize(IntStream.range(0, 3000).boxed().toList(), 3000);
      System.out.println(stores.cartesian(stores).filter(pair -> pair._1() < pair._2()).count());
    }
  }
}
