package com.example.ledger;

import java.util.Iterator;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

public final class LedgerSync {
  private static void store(Iterator<String> entries) throws ClassNotFoundException {
    Class.forName("org.postgresql.Driver");
    entries.forEachRemaining(System.out::println);
  }

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("ledger-sync");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      sc.parallelize(List.of("A-1", "A-2", "B-1", "B-2"), 2).foreachPartition(LedgerSync::store);
    }
  }
}
