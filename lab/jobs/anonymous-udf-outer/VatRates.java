import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

public class VatRates {
  private final double rate = Double.parseDouble(System.getProperty("vat", "0.19"));

  void run(SparkSession spark) {
    UDF1<Long, Double> gross = new UDF1<>() {
      private static final long serialVersionUID = 1L;

      @Override
      public Double call(Long net) {
        return net * (1 + rate);
      }
    };
    spark.udf().register("gross", gross, DataTypes.DoubleType);
    spark.range(10_000).selectExpr("gross(id) as amount").write().csv("out/gross");
  }

  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("vat-rates").getOrCreate();
    new VatRates().run(spark);
    spark.stop();
  }
}
