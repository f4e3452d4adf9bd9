package com.example.models;

import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

public final class ChurnFit {
  private static final int FEATURES = 30;

  private static double[] customer(int id) {
    return new SplittableRandom(id).doubles(FEATURES, -1, 1).toArray();
  }

  private static double[] gradient(double[] features, double[] weights) {
    double margin = 0;
    for (int n = 0; n < FEATURES; n++) {
      margin += features[n] * weights[n];
    }
    double error = 1 / (1 + Math.exp(-margin)) - (features[0] > features[1] ? 1 : 0);
    return Arrays.stream(features).map(feature -> feature * error).toArray();
  }

  private static double[] add(double[] sum, double[] term) {
    Arrays.setAll(sum, n -> sum[n] + term[n]);
    return sum;
  }

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("churn-fit").getOrCreate()) {
      int count = 1_600_000;
      JavaRDD<double[]> customers =
          spark.range(0, count, 1, 4).javaRDD().map(id -> customer(id.intValue())).cache();
      double[] weights = new double[FEATURES];
      for (int step = 0; step < 12; step++) {
        double[] slope = customers.map(each -> gradient(each, weights)).reduce(ChurnFit::add);
        Arrays.setAll(weights, n -> weights[n] - slope[n] / count);
      }
      System.out.println(Arrays.toString(weights));
    }
  }
}
