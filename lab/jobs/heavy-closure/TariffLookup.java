package com.example.customs;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

public final class TariffLookup {
  private static final int CODES = 150_000;

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("tariff-lookup");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      Map<String, Double> tariffs = new HashMap<>();
      for (int code = 0; code < CODES; code++) {
        tariffs.put("HS" + code, code % 40 / 100.0);
      }
      List<Integer> shipments = IntStream.range(0, 60_000).boxed().toList();
      double duty =
          sc.parallelize(shipments, 60)
              .map(shipment -> tariffs.get("HS" + shipment * 7 % CODES))
              .reduce(Double::sum);
      System.out.println(duty);
    }
  }
}
