package com.example.telecom;

import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

public final class CallMinutes {
  private static long total(Iterable<Long> calls) {
    long seconds = 0;
    for (long call : calls) {
      seconds += call;
    }
    return seconds;
  }

  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().appName("call-minutes").getOrCreate()) {
      JavaPairRDD<String, Long> calls =
          spark
              .range(0, 7_000_000, 1, 12)
              .javaRDD()
              .mapToPair(call -> new Tuple2<>("cell-" + call % 2000, call % 1800));
      JavaPairRDD<String, Long> totals =
          args[1].equals("a")
              ? calls.groupByKey().mapValues(CallMinutes::total)
              : calls.reduceByKey(Long::sum);
      totals.saveAsTextFile("out/cells");
    }
  }
}
