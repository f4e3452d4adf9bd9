package com.example.logistics;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.spark.sql.SparkSession;

public final class ShipmentImport {
  /** Called by the database for each row; stands in for a remote server's pace. */
  public static int served(int value) {
    LockSupport.parkNanos(1_000_000);
    return value;
  }

  /** Several JVMs can open an embedded database at once only if it is in an archive. */
  private static String createDatabase() throws IOException, SQLException {
    try (Connection database = DriverManager.getConnection("jdbc:derby:erp;create=true");
        Statement statement = database.createStatement()) {
      database.setAutoCommit(false);
      statement.execute("CREATE TABLE stored (id INT PRIMARY KEY, seq INT UNIQUE, cents INT)");
      statement.execute(
          "CREATE FUNCTION served(v INT) RETURNS INT LANGUAGE JAVA PARAMETER STYLE JAVA NO SQL"
              + " EXTERNAL NAME '"
              + ShipmentImport.class.getName()
              + ".served'");
      statement.execute("CREATE VIEW shipments AS SELECT id, seq, served(cents) cents FROM stored");
      try (PreparedStatement insert =
          database.prepareStatement("INSERT INTO stored VALUES (?, ?, ?)")) {
        for (int row = 0; row < 16_000; row++) {
          insert.setInt(1, row < 14_000 ? row : (row - 13_900) * 400);
          insert.setInt(2, row);
          insert.setInt(3, row * 37 % 9000);
          insert.execute();
        }
      }
      database.commit();
    }
    try {
      DriverManager.getConnection("jdbc:derby:erp;shutdown=true").close();
    } catch (SQLException signal) {
      // Derby reports a clean shutdown as an exception with this state.
      if (!"08006".equals(signal.getSQLState())) {
        throw signal;
      }
    }
    Path archive = Path.of("erp.jar").toAbsolutePath();
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive));
        Stream<Path> files = Files.walk(Path.of("erp"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        zip.putNextEntry(new ZipEntry(file.toString()));
        Files.copy(file, zip);
      }
    }
    return "jdbc:derby:jar:(" + archive + ")erp";
  }

  public static void main(String[] args) throws IOException, SQLException {
    String url = createDatabase();
    try (SparkSession spark = SparkSession.builder().appName("shipment-import").getOrCreate()) {
      boolean byId = args[1].equals("a");
      String column = byId ? "id" : "seq";
      spark
          .read()
          .jdbc(url, "shipments", column, 0, byId ? 840_000 : 16_000, 8, new Properties())
          .write()
          .json("out/shipments");
    }
  }
}
