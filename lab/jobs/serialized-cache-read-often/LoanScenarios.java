package com.example.lending;

import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;

public final class LoanScenarios {
  public static final class Loan implements Serializable {
    private static final long serialVersionUID = 1;
    BigDecimal balance;
    BigDecimal rate;
    BigDecimal collateral;
  }

  private static Loan loan(long id) {
    Loan loan = new Loan();
    loan.balance = BigDecimal.valueOf(500_000 + id * 37 % 9_000_000, 2);
    loan.rate = BigDecimal.valueOf(150 + id % 600, 4);
    loan.collateral = BigDecimal.valueOf(400_000 + id * 53 % 9_000_000, 2);
    return loan;
  }

  private static double exposure(Loan loan, double haircut) {
    double owed = loan.balance.doubleValue() * (1 + loan.rate.doubleValue());
    return Math.max(0, owed - loan.collateral.doubleValue() * (1 - haircut));
  }

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("loan-scenarios").getOrCreate()) {
      JavaRDD<Loan> loans =
          spark
              .range(0, 800_000, 1, 8)
              .javaRDD()
              .map(LoanScenarios::loan)
              .persist(StorageLevel.MEMORY_ONLY_SER());
      for (int scenario = 0; scenario < 8; scenario++) {
        double haircut = scenario * 0.05;
        System.out.println(loans.map(loan -> exposure(loan, haircut)).reduce(Double::sum));
      }
    }
  }
}
