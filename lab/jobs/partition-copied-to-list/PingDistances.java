package com.example.fleet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

public final class PingDistances {
  private record Ping(String vehicle, Double latitude, Double longitude) {}

  private static Ping parse(long id) {
    return new Ping("van-" + id % 5000, id % 90 * 0.5, id % 180 * 0.5);
  }

  private static Iterator<Double> distance(Iterator<Ping> pings, boolean buffered) {
    if (buffered) {
      List<Ping> all = new ArrayList<>();
      pings.forEachRemaining(all::add);
      pings = all.iterator();
    }
    double total = 0;
    while (pings.hasNext()) {
      Ping ping = pings.next();
      total += Math.abs(ping.latitude() - ping.longitude());
    }
    return List.of(total).iterator();
  }

  public static void main(String[] args) throws IOException {
    boolean buffered = args[1].equals("a");
    try (SparkSession spark = SparkSession.builder().appName("ping-distances").getOrCreate()) {
      JavaRDD<Ping> pings = spark.range(0, 48_000_000, 1, 8).javaRDD().map(PingDistances::parse);
      System.out.println(pings.mapPartitions(part -> distance(part, buffered)).reduce(Double::sum));
    }
  }
}
