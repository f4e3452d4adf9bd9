package com.example.billing;

import java.io.IOException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;

public final class UsageExport {
  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("usage-export").getOrCreate()) {
      spark
          .range(0, 200_000, 1, 4)
          .selectExpr("id % 1200 customer", "id % 4 region", "id * 37 % 9000 units")
          .repartition(new Column("region"))
          .write()
          .partitionBy(args[1].equals("a") ? "customer" : "region")
          .orc("out/usage");
    }
  }
}
