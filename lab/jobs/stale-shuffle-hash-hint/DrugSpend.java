package com.example.pharmacy;

import java.io.IOException;
import org.apache.spark.sql.SparkSession;

public final class DrugSpend {
  public static void main(String[] args) throws IOException {
    String hint = args[1].equals("a") ? "/*+ SHUFFLE_HASH(d) */" : "";
    try (SparkSession spark = SparkSession.builder().appName("drug-spend").getOrCreate()) {
      spark
          .range(0, 20_000_000, 1, 8)
          .selectExpr("pmod(xxhash64(id), 2500) drug", "id % 6 + 1 packs", "rand(1) subsidy")
          .createOrReplaceTempView("prescriptions");
      spark
          .range(0, 2500, 1, 1)
          .selectExpr("id drug", "id % 40 chapter", "id % 700 / 10 price")
          .createOrReplaceTempView("drugs");
      String query =
          """
          SELECT %s d.chapter, sum(p.packs * d.price * p.subsidy) AS spend
          FROM prescriptions p LEFT JOIN drugs d ON p.drug = d.drug
          GROUP BY d.chapter
          """;
      spark.sql(query.formatted(hint)).write().parquet("out/spend");
    }
  }
}
