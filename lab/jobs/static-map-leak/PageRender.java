package com.example.pages;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

public final class PageRender {
  private static final Map<Integer, String> RENDERED = new ConcurrentHashMap<>();

  private static long render(int page) {
    return RENDERED.computeIfAbsent(page, key -> ("<p>" + key + "</p>").repeat(2500)).length();
  }

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("page-render");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      List<Integer> pages = IntStream.range(0, 60_000).boxed().toList();
      System.out.println(sc.parallelize(pages, 60).map(PageRender::render).reduce(Long::sum));
    }
  }
}
