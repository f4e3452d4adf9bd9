package com.example.metrics;

import java.io.IOException;
import java.util.Random;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

public final class Histograms {
  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("latency-histograms").getOrCreate()) {
      MapFunction<Long, double[]> measure = seed -> new Random(seed).doubles(500_000).toArray();
      Dataset<Long> services = spark.range(0, 4, 1, 4);
      services.map(measure, Encoders.kryo(double[].class)).write().parquet("out/histograms");
    }
  }
}
