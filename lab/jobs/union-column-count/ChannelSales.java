import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

public class ChannelSales {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("channel-sales").getOrCreate();
    Dataset<Row> shops = spark.range(900).selectExpr("id", "id % 7 as day", "id * 3 as cents");
    Dataset<Row> web = shops.selectExpr("*", "'mobile' as device");
    System.out.println(web.count() + " web orders");
    shops.union(web).groupBy("day").sum("cents").show();
    spark.stop();
  }
}
