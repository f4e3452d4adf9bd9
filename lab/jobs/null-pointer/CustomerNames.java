package com.example.crm;

import java.io.IOException;
import java.util.Locale;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

public final class CustomerNames {
  private static String normalize(Row customer) {
    return customer.getString(0).strip().toUpperCase(Locale.ROOT);
  }

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("customer-names").getOrCreate()) {
      Dataset<Row> customers =
          spark.range(0, 20_000, 1, 4).selectExpr("if(id = 12345, null, concat('n', id)) as name");
      customers
          .map((MapFunction<Row, String>) CustomerNames::normalize, Encoders.STRING())
          .write()
          .text("out/names");
    }
  }
}
