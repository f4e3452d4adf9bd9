package com.example.search;

import java.util.HashSet;
import java.util.Set;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

public final class SpellCheck {
  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().appName("spell-check").getOrCreate()) {
      Set<String> words = new HashSet<>();
      for (int word = 0; word < 500_000; word++) {
        words.add("word" + word * 3);
      }
      UDF1<String, Boolean> known;
      if (args[1].equals("a")) {
        known = term -> words.contains(term);
      } else {
        Broadcast<Set<String>> shared = new JavaSparkContext(spark.sparkContext()).broadcast(words);
        known = term -> shared.value().contains(term);
      }
      spark.udf().register("known", known, DataTypes.BooleanType);
      Dataset<Row> terms = spark.range(0, 1_000_000, 1, 100).selectExpr("concat('word', id) term");
      System.out.println(terms.where("NOT known(term)").count());
    }
  }
}
