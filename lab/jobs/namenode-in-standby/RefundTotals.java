import org.apache.spark.sql.SparkSession;

public class RefundTotals {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("refund-totals").getOrCreate();
    spark.read().parquet("webhdfs://127.0.0.1:9870/finance/refunds").groupBy().sum().show();
    spark.stop();
  }
}
