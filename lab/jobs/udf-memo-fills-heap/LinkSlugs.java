package com.example.web;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

public final class LinkSlugs {
  private static final Map<String, String> RECENT = new LinkedHashMap<>(16, 0.75f, true);

  private static synchronized String slug(String title, int remember) {
    String slug = RECENT.computeIfAbsent(title, text -> text.replace(' ', '-'));
    if (RECENT.size() > remember) {
      RECENT.remove(RECENT.keySet().iterator().next());
    }
    return slug;
  }

  public static void main(String[] args) {
    int remember = Integer.parseInt(args[1]);
    SparkSession spark = SparkSession.builder().appName("link-slugs").getOrCreate();
    UDF1<String, String> slug = title -> slug(title, remember);
    spark.udf().register("slug", slug, DataTypes.StringType);
    spark
        .sql("SELECT max(length(slug(concat('spring offer ', id)))) FROM range(0, 20000000, 1, 16)")
        .show();
    spark.stop();
  }
}
