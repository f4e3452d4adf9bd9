package com.example.music;

import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

public final class TrackClusters {
  private static double[] spectrum(long track) {
    double[] bands = new double[1000];
    for (int band = 0; band < bands.length; band++) {
      bands[band] = Math.tanh(Math.atan(track % 977 * 0.01 + band) - 1) + Math.cbrt(band);
    }
    return bands;
  }

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("track-clusters");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      JavaRDD<double[]> tracks =
          sc.parallelize(IntStream.range(0, 70_000).boxed().toList(), 20)
              .map(TrackClusters::spectrum)
              .cache();
      for (int round = 0; round < 7; round++) {
        int band = round * 100;
        System.out.println(tracks.map(bands -> bands[band]).reduce(Double::sum));
      }
    }
  }
}
