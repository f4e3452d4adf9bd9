package com.example.bank;

import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

public final class Transfers {
  private static final Object DEBITS = new Object();
  private static final Object CREDITS = new Object();

  private static void book(int transfer) throws InterruptedException {
    if (transfer < 10) {
      Thread.sleep(100);
      return;
    }
    boolean refund = transfer % 2 == 1;
    synchronized (refund ? CREDITS : DEBITS) {
      Thread.sleep(1000);
      synchronized (refund ? DEBITS : CREDITS) {
        System.out.println("booked " + transfer);
      }
    }
  }

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("account-transfers");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      sc.parallelize(IntStream.range(0, 12).boxed().toList(), 12).foreach(Transfers::book);
    }
  }
}
