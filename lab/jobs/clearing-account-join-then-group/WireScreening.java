package com.example.treasury;

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.types.DataTypes;

public final class WireScreening {
  /** The pause stands in for the closer look that one wire in sixty gets. */
  private static int risk(long wire, String memo, String holder) {
    if (wire % 61 == 0) {
      LockSupport.parkNanos(1_200_000);
    }
    return Math.floorMod(memo.hashCode() ^ holder.hashCode(), 100);
  }

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("wire-screening").getOrCreate()) {
      UDF3<Long, String, String, Integer> risk = WireScreening::risk;
      spark.udf().register("risk", risk, DataTypes.IntegerType);
      spark
          .range(0, 1_000_000, 1, 8)
          .selectExpr(
              "id AS wire",
              "CASE WHEN id % 5 = 0 THEN id * 7 % 900000 ELSE 4100 END AS account",
              "md5(string(id)) AS memo")
          .createOrReplaceTempView("wires");
      spark
          .range(0, 900_000, 1, 4)
          .selectExpr("id AS account", "md5(string(-id)) AS holder")
          .createOrReplaceTempView("accounts");
      spark
          .sql(
              "SELECT account, count(*) AS flagged"
                  + " FROM wires JOIN accounts USING (account)"
                  + " WHERE risk(wire, memo, holder) > 97 GROUP BY account")
          .write()
          .parquet("out/review");
    }
  }
}
