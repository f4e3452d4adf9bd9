package com.example.search;

import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

public final class SimilarItems {
  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("similar-items");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      Broadcast<float[][]> embeddings = sc.broadcast(new float[40_000][4096]);
      JavaRDD<Integer> items = sc.parallelize(IntStream.range(0, 1000).boxed().toList(), 4);
      System.out.println(items.map(item -> embeddings.value()[item][0]).reduce(Float::sum));
    }
  }
}
