package com.example.web;

import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

public final class VisitShuffle {
  private static final class Visit {
    final int page;

    Visit(int page) {
      this.page = page;
    }
  }

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("visit-shuffle");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      JavaRDD<Integer> pages = sc.parallelize(IntStream.range(0, 1000).boxed().toList(), 4);
      pages.mapToPair(page -> new Tuple2<>(page % 10, new Visit(page))).groupByKey().count();
    }
  }
}
