package com.example.maps;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.unsafe.Platform;

public final class TileDecode {
  private static long decode(int tile) {
    long pixels = tile == 333 ? 0 : Platform.allocateMemory(Long.BYTES);
    Platform.putLong(null, pixels, tile);
    long first = Platform.getLong(null, pixels);
    Platform.freeMemory(pixels);
    return first;
  }

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("tile-decode");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      List<Integer> tiles = IntStream.range(0, 400).boxed().toList();
      System.out.println(sc.parallelize(tiles, 4).map(TileDecode::decode).reduce(Long::sum));
    }
  }
}
