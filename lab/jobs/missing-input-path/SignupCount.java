package com.example.growth;

import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

public final class SignupCount {
  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("signup-count");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      System.out.println(sc.textFile("in/signups/day=2026-03-14").count());
    }
  }
}
