package com.example.audit;

import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

public final class AuditExport {
  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("audit-export").getOrCreate()) {
      List<Row> entries =
          spark
              .range(0, 2_000_000, 1, 16)
              .selectExpr("id", "repeat(md5(string(id)), 16) as detail")
              .collectAsList();
      System.out.println(entries.size());
    }
  }
}
