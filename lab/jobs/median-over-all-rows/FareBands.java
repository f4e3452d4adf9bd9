import org.apache.spark.sql.SparkSession;

public class FareBands {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("fare-bands").getOrCreate();
    spark.range(0, 7_000_000, 1, 8)
        .selectExpr("id as ride", "rand(3) * 90 as fare")
        .createOrReplaceTempView("rides");
    spark.sql("SELECT ride, fare / percentile(fare, 0.5) OVER () AS ratio FROM rides")
        .write()
        .orc("out/ratios");
    spark.stop();
  }
}
