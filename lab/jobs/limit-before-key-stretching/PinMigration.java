package com.example.identity;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

public final class PinMigration {
  private static final int DAILY_QUOTA = 11_000;

  private static String stretch(Long account) throws GeneralSecurityException {
    char[] pin = Long.toString(account * 7919 % 1_000_000).toCharArray();
    byte[] salt = HexFormat.of().parseHex(String.format("%016x", account));
    SecretKeyFactory factory = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256");
    byte[] key = factory.generateSecret(new PBEKeySpec(pin, salt, 1000, 256)).getEncoded();
    return account + "," + HexFormat.of().formatHex(key);
  }

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("pin-migration").getOrCreate()) {
      Dataset<Long> due = spark.range(0, 60_000, 1, 8).where("id % 3 != 1").limit(DAILY_QUOTA);
      if (args[1].equals("b")) {
        due = due.repartition(8);
      }
      due.map((MapFunction<Long, String>) PinMigration::stretch, Encoders.STRING())
          .write()
          .text("out/keys");
    }
  }
}
