package com.example.ledger;

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

public final class AccountReconcile {
  /** One posting in a hundred is checked with the audit service, for which this stands in. */
  private static boolean cleared(Long posting) {
    if (posting != null && posting % 100 == 0) {
      LockSupport.parkNanos(2_000_000);
    }
    return posting != null;
  }

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("account-reconcile").getOrCreate()) {
      UDF1<Long, Boolean> cleared = AccountReconcile::cleared;
      spark.udf().register("cleared", cleared, DataTypes.BooleanType);
      spark
          .range(0, 1_200_000, 1, 8)
          .selectExpr("xxhash64(id) posting", "if(rand(1) < 0.75, 0, id % 100000 + 1) account")
          .createOrReplaceTempView("postings");
      spark
          .range(1, 120_000, 1, 2)
          .selectExpr("id", "id % 40 branch")
          .createOrReplaceTempView("accounts");
      String key = args[1].equals("a") ? "account" : "if(account = 0, -abs(posting), account)";
      spark
          .sql("SELECT *, cleared(posting) ok FROM postings FULL JOIN accounts ON id = " + key)
          .write()
          .parquet("out/reconciled");
    }
  }
}
