package com.example.traffic;

import java.util.TreeMap;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

public final class VisitorNetworks {
  private static final class Locator implements MapFunction<Long, String> {
    private static final long serialVersionUID = 1;
    private final TreeMap<Long, String> ranges;

    Locator(TreeMap<Long, String> ranges) {
      this.ranges = ranges;
    }

    @Override
    public String call(Long visit) {
      return carrier(ranges, visit);
    }
  }

  private static String carrier(TreeMap<Long, String> ranges, long visit) {
    return ranges.floorEntry(visit * 2_654_435_761L & 0xFFFF_FFFFL).getValue();
  }

  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("visitor-networks").getOrCreate();
    TreeMap<Long, String> ranges = new TreeMap<>();
    for (long range = 0; range < 250_000; range++) {
      ranges.put(range * 17_179, "carrier-" + range % 60);
    }
    MapFunction<Long, String> locate;
    if (args[1].equals("a")) {
      locate = new Locator(ranges);
    } else {
      Broadcast<TreeMap<Long, String>> shared =
          JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(ranges);
      locate = visit -> carrier(shared.value(), visit);
    }
    spark
        .range(0, 960_000, 1, 96)
        .map(locate, Encoders.STRING())
        .groupBy("value")
        .count()
        .write()
        .json("out/carriers");
    spark.stop();
  }
}
