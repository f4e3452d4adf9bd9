package com.example.media;

import java.util.concurrent.locks.LockSupport;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.types.DataTypes;

public final class VideoRoyalties {
  /** One view in two hundred is checked with the fraud service, for which this stands in. */
  private static long payable(long view, long rate) {
    if (view % 200 == 0) {
      LockSupport.parkNanos(3_000_000);
    }
    return rate;
  }

  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().appName("video-royalties").getOrCreate()) {
      UDF2<Long, Long, Long> payable = VideoRoyalties::payable;
      spark.udf().register("payable", payable, DataTypes.LongType);
      Dataset<Row> videos = spark.range(0, 1_500_000, 1, 4).selectExpr("id video", "id % 9 rate");
      spark
          .range(0, 1_600_000, 1, 16)
          .selectExpr("xxhash64(id) view", "if(rand(1) < 0.75, 42, id % 1500000) video")
          .join(videos, "video")
          .selectExpr("sum(payable(view, rate))")
          .show();
    }
  }
}
