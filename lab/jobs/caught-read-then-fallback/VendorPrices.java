import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.SparkSession;
import org.slf4j.LoggerFactory;

public class VendorPrices {
  public static void main(String[] args) throws Exception {
    SparkSession spark = SparkSession.builder().appName("vendor-prices").getOrCreate();
    Path prices = Files.writeString(Path.of("prices.csv"), "1,250\n2,on request\n3,410\n");
    DataFrameReader reader = spark.read().schema("item int, cents int");
    try {
      reader.option("mode", "FAILFAST").csv(prices.toString()).show();
    } catch (Exception problem) {
      LoggerFactory.getLogger(VendorPrices.class).error("Strict read failed", problem);
      reader.option("mode", "DROPMALFORMED").csv(prices.toString()).write().parquet("out/prices");
    }
    spark.stop();
  }
}
