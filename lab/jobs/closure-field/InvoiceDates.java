package com.example.billing;

import java.io.Serializable;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

public final class InvoiceDates {
  private static final class Style implements Serializable {
    private static final long serialVersionUID = 1L;
    private final DateTimeFormatter dueDate = DateTimeFormatter.ofPattern("dd.MM.yyyy");
  }

  private static final class Renderer implements Serializable {
    private static final long serialVersionUID = 1L;
    private final Style style = new Style();

    String render(int epochDay) {
      return LocalDate.ofEpochDay(epochDay).format(style.dueDate);
    }
  }

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("invoice-dates");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      Renderer renderer = new Renderer();
      JavaRDD<Integer> days = sc.parallelize(List.of(19_000, 19_001, 19_002, 19_003), 2);
      System.out.println(days.map(day -> renderer.render(day)).collect());
    }
  }
}
