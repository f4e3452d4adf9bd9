package com.example.billing;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

public final class NoticeMatch {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("notice-match").getOrCreate();
    Dataset<Row> bills =
        spark
            .range(0, 20_000, 1, 4)
            .selectExpr("if(id = 0, '', concat('RF', id)) AS reference", "id % 900 AS amount");
    Dataset<Row> notices =
        spark
            .range(0, 80_000, 1, 16)
            .selectExpr(
                "if(id % 8 = 0, concat('RF', id DIV 4), '') AS quoted",
                "repeat(sha1(string(id)), 260) AS message");
    bills
        .joinWith(notices, bills.col("reference").equalTo(notices.col("quoted")), "full_outer")
        .toDF("bill", "notice")
        .write()
        .orc("out/matches");
    spark.stop();
  }
}
