package com.example.purchasing;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.apache.spark.sql.SparkSession;

public final class SupplierLoad {
  private static final String URL = "jdbc:derby:memory:purchasing";

  private static void createDatabase() throws SQLException {
    System.setProperty("derby.connection.requireAuthentication", "true");
    System.setProperty("derby.user.loader", "dummy-new");
    try (Connection database =
            DriverManager.getConnection(URL + ";create=true", "loader", "dummy-new");
        Statement statement = database.createStatement()) {
      statement.execute("CREATE TABLE suppliers (id INT)");
    }
  }

  public static void main(String[] args) throws IOException, SQLException {
    try (SparkSession spark = SparkSession.builder().appName("supplier-load").getOrCreate()) {
      createDatabase();
      Properties login = new Properties();
      login.setProperty("user", "loader");
      login.setProperty("password", "dummy-old");
      spark.read().jdbc(URL, "suppliers", login).show();
    }
  }
}
