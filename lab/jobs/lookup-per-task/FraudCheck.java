package com.example.risk;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

public final class FraudCheck {
  private static Iterator<String> issuers(Iterator<Long> cards) {
    Map<Long, String> issuerOfCard = new HashMap<>();
    for (long card = 0; card < 20_000_000; card++) {
      issuerOfCard.put(card, "issuer-" + card % 9000);
    }
    List<String> found = new ArrayList<>();
    cards.forEachRemaining(card -> found.add(issuerOfCard.get(card)));
    return found.iterator();
  }

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("fraud-check").getOrCreate()) {
      JavaRDD<Long> cards = spark.range(0, 8000, 1, 8).javaRDD();
      System.out.println(cards.mapPartitions(FraudCheck::issuers).count());
    }
  }
}
