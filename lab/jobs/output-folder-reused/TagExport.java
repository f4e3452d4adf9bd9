package com.example.tags;

import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

public final class TagExport {
  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("tag-export");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      JavaRDD<String> tags = sc.parallelize(List.of("news", "sport", "nature", "style"), 2);
      for (String initial : List.of("n", "s")) {
        tags.filter(tag -> tag.startsWith(initial)).saveAsTextFile("out/tags");
      }
    }
  }
}
