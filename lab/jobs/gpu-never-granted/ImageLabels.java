import org.apache.spark.sql.SparkSession;

public class ImageLabels {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("image-labels").getOrCreate();
    spark.range(0, 5000, 1, 4).selectExpr("id", "id % 10 as label").write().json("out/labels");
    spark.stop();
  }
}
