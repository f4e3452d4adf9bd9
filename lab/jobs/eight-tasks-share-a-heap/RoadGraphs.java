package com.example.maps;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

public final class RoadGraphs {
  private static final int JUNCTIONS = 370_000;

  private static long relax(int tile) {
    Map<Long, String> via = new HashMap<>();
    for (long step = 0; step < 4L * JUNCTIONS; step++) {
      via.put(step % JUNCTIONS, "road-" + tile + "-" + step);
    }
    return via.size();
  }

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("road-graphs");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      List<Integer> tiles = IntStream.range(0, 48).boxed().toList();
      System.out.println(sc.parallelize(tiles, 48).map(RoadGraphs::relax).reduce(Long::sum));
    }
  }
}
