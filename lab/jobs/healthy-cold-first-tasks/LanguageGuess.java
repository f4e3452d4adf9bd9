package com.example.content;

import java.io.IOException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

public final class LanguageGuess {
  /** Loaded once in each executor, by the first task that needs it. */
  private static final class Model {
    static final float[] WEIGHTS = load();

    private static float[] load() {
      float[] weights = new float[3_000_000];
      for (int n = 0; n < weights.length; n++) {
        weights[n] = (float) Math.tanh(Math.atan(n % 1999 - 999));
      }
      return weights;
    }
  }

  private static int guess(long document) {
    double score = 0;
    for (int gram = 0; gram < 400; gram++) {
      score += Model.WEIGHTS[(int) ((document * 31 + gram * 7L) % Model.WEIGHTS.length)];
    }
    return score > 0 ? 1 : 0;
  }

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("language-guess").getOrCreate()) {
      JavaRDD<Long> documents = spark.range(0, 4_000_000, 1, 40).javaRDD();
      System.out.println(documents.map(LanguageGuess::guess).reduce(Integer::sum));
    }
  }
}
