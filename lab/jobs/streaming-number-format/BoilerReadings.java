import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

public class BoilerReadings {
  static int celsius(String reading) {
    return Integer.parseInt(reading) / 10;
  }

  public static void main(String[] args) throws Exception {
    SparkSession spark = SparkSession.builder().appName("boiler-readings").getOrCreate();
    spark.readStream()
        .format("rate-micro-batch")
        .option("rowsPerBatch", 100)
        .load()
        .selectExpr("if(value = 250, '61.5', string(value))")
        .as(Encoders.STRING())
        .map((MapFunction<String, Integer>) BoilerReadings::celsius, Encoders.INT())
        .writeStream()
        .option("checkpointLocation", "state/boilers")
        .start("out/boilers")
        .awaitTermination();
  }
}
