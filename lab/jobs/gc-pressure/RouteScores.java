package com.example.routing;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

public final class RouteScores {
  private static final int ROUTES = 1_500_000;

  private static long score(int region) {
    Map<Long, String> routes = new HashMap<>();
    for (long trip = 0; trip < 2L * ROUTES; trip++) {
      routes.put(trip % ROUTES, "via-" + region + "-" + trip);
    }
    return routes.size();
  }

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("route-scores");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      List<Integer> regions = IntStream.range(0, 8).boxed().toList();
      System.out.println(sc.parallelize(regions, 8).map(RouteScores::score).reduce(Long::sum));
    }
  }
}
