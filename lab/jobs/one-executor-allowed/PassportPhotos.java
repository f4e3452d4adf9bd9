package com.example.permits;

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

public final class PassportPhotos {
  /** Stands in for the checking service, which takes any number of requests at once. */
  private static boolean acceptable(long photo) {
    LockSupport.parkNanos(10_000_000);
    return photo % 17 != 0;
  }

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("passport-photos").getOrCreate()) {
      UDF1<Long, Boolean> acceptable = PassportPhotos::acceptable;
      spark.udf().register("acceptable", acceptable, DataTypes.BooleanType);
      System.out.println(spark.range(0, 5600, 1, 80).where("acceptable(id)").count());
    }
  }
}
