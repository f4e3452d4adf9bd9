package com.example.receipts;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

public final class ReceiptFetch {
  private static byte[] download(long receipt) throws IOException {
    URI object = URI.create("http://127.0.0.1:9000/receipts/2026/" + receipt + ".pdf");
    try (InputStream body = object.toURL().openStream()) {
      return body.readAllBytes();
    }
  }

  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("receipt-fetch").getOrCreate();
    UDF1<Long, byte[]> download = ReceiptFetch::download;
    spark.udf().register("download", download, DataTypes.BinaryType);
    spark
        .sql("SELECT id, download(id) AS document FROM range(1000, 1200, 1, 4)")
        .write()
        .parquet("out/receipts");
    spark.stop();
  }
}
