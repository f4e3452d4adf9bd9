package com.example.print;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

public final class LabelBatches {
  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("label-batches");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      JavaRDD<String> labels =
          sc.parallelize(IntStream.range(0, 12).boxed().toList(), 12)
              .flatMap(depot -> IntStream.range(0, 50_000).iterator())
              .map(parcel -> parcel + "^FO50,50".repeat(250));
      int batches = Integer.parseInt(args[0]);
      System.out.println(labels.repartition(batches).glom().map(List::size).collect());
    }
  }
}
