package com.example.dns;

import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

public final class DnsQueries {
  public static void main(String[] args) {
    try (JavaSparkContext sc = new JavaSparkContext(new SparkConf().setAppName("dns-queries"))) {
      long names = sc.textFile("in/resolver").map(line -> line.split(" ")[1]).distinct().count();
      System.out.println("names: " + names);
    }
  }
}
