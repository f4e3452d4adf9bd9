package com.example.racing;

import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

public final class LapRecords {
  private static long[] empty() {
    return new long[] {Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE};
  }

  private static long[] offer(long[] podium, long millis) {
    if (millis < podium[2]) {
      podium[2] = millis;
      Arrays.sort(podium);
    }
    return podium;
  }

  private static long[] merge(long[] podium, long[] other) {
    for (long millis : other) {
      offer(podium, millis);
    }
    return podium;
  }

  private static long[] best(Iterable<Long> laps) {
    long[] podium = empty();
    laps.forEach(millis -> offer(podium, millis));
    return podium;
  }

  public static void main(String[] args) {
    try (JavaSparkContext sc = new JavaSparkContext(new SparkConf().setAppName("lap-records"))) {
      JavaPairRDD<String, Long> laps =
          sc.parallelize(IntStream.range(0, 12).boxed().toList(), 12)
              .flatMap(
                  month ->
                      LongStream.range(0, 1_000_000)
                          .map(lap -> lap * 12 + month)
                          .iterator())
              .mapToPair(lap -> new Tuple2<>("track-" + lap % 499, 60_000 + lap * 7919 % 90_001));
      JavaPairRDD<String, long[]> podiums =
          args[1].equals("a")
              ? laps.groupByKey().mapValues(LapRecords::best)
              : laps.aggregateByKey(empty(), LapRecords::offer, LapRecords::merge);
      podiums.mapValues(Arrays::toString).saveAsTextFile("out/podiums");
    }
  }
}
