package com.example.geo;

import java.io.IOException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

public final class TileIndex {
  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("tile-index").getOrCreate()) {
      JavaRDD<byte[]> tiles =
          spark.range(0, 4800, 1, 160).javaRDD().map(tile -> new byte[64 << 10]).cache();
      System.out.println(tiles.count());
      Dataset<Row> index = spark.range(0, 400_000, 1, 4).selectExpr("xxhash64(id) as cell");
      index.sortWithinPartitions("cell").write().parquet("out/index");
      System.out.println(tiles.map(tile -> tile.length).reduce(Integer::sum));
    }
  }
}
