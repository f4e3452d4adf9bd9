package com.example.privacy;

import java.io.Serializable;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

public final class LatestConsent {
  record Consent(long version, Optional<String> channel) implements Serializable {}

  private static Tuple2<Long, Consent> parse(long event) {
    Optional<String> channel = event % 3 == 0 ? Optional.empty() : Optional.of("email");
    return new Tuple2<>(event % 700, new Consent(event, channel));
  }

  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("latest-consent").getOrCreate();
    spark
        .range(0, 20_000, 1, 4)
        .javaRDD()
        .mapToPair(LatestConsent::parse)
        .reduceByKey((one, other) -> one.version() > other.version() ? one : other)
        .saveAsTextFile("out/consent");
    spark.stop();
  }
}
