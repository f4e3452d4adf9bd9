package com.example.catalog;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

public final class CatalogPull {
  private record Page(List<String> entries, int next, boolean last) {}

  private static Page fetch(long shop, int cursor) {
    List<String> entries =
        IntStream.range(cursor, cursor + 100)
            .mapToObj(item -> ("{shop:" + shop + ",item:" + item + "}").repeat(60))
            .toList();
    return new Page(entries, cursor + 100, cursor >= 400);
  }

  private static Iterator<String> pull(Iterator<Long> shops) {
    List<String> entries = new ArrayList<>();
    while (shops.hasNext()) {
      long shop = shops.next();
      int cursor = 0;
      Page page;
      do {
        page = fetch(shop, cursor);
        entries.addAll(page.entries());
      } while (!page.last());
    }
    return entries.iterator();
  }

  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("catalog-pull").getOrCreate();
    spark
        .range(0, 32, 1, 8)
        .mapPartitions((MapPartitionsFunction<Long, String>) CatalogPull::pull, Encoders.STRING())
        .write()
        .text("out/catalog");
    spark.stop();
  }
}
