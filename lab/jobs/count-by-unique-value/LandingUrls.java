package com.example.web;

import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

public final class LandingUrls {
  private static String url(long hit) {
    Random random = new Random(hit);
    StringBuilder url = new StringBuilder("/landing/" + hit % 20 + "?");
    for (int tag = 0; tag < 24; tag++) {
      url.append("&t=").append(new UUID(random.nextLong(), random.nextLong()));
    }
    return url.toString();
  }

  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("landing-urls").getOrCreate();
    JavaRDD<String> urls = spark.range(0, 240_000, 1, 16).javaRDD().map(LandingUrls::url);
    Map<String, Long> hits = urls.countByValue();
    hits.entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(10)
        .forEach(System.out::println);
    spark.stop();
  }
}
