package com.example.imaging;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

public final class ScanResize {
  private static long resize(int scan) throws InterruptedException {
    int[] canvas = new int[4096 * 4096];
    Arrays.fill(canvas, scan);
    Thread.sleep(1500);
    return Arrays.stream(canvas).asLongStream().sum();
  }

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("scan-resize");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      List<Integer> scans = IntStream.range(0, 24).boxed().toList();
      System.out.println(sc.parallelize(scans, 24).map(ScanResize::resize).reduce(Long::sum));
    }
  }
}
