package com.example.telemetry;

import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

public final class DeviceTraces {
  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("device-traces");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      JavaRDD<Integer> shards = sc.parallelize(IntStream.range(0, 8).boxed().toList(), 8);
      JavaPairRDD<Integer, String> readings =
          shards
              .flatMap(shard -> IntStream.range(0, 100_000).iterator())
              .mapToPair(n -> new Tuple2<>(n % 10 == 0 ? n / 10 : 42, n + " ok".repeat(300)));
      readings.groupByKey(12).mapValues(trace -> String.join(",", trace).length()).count();
    }
  }
}
