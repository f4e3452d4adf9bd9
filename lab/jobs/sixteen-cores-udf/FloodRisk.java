import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

public class FloodRisk {
  static double depth(long parcel) throws InterruptedException {
    double[][] grid = new double[3400][3400];
    double total = 0;
    for (int band = 0; band < 10; band++) {
      Thread.sleep(100);
      grid[band * 300][band] = parcel;
      total += grid[band * 300][band];
    }
    return total;
  }

  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("flood-risk").getOrCreate();
    spark.udf().register("depth", (UDF1<Long, Double>) FloodRisk::depth, DataTypes.DoubleType);
    spark.range(0, 64, 1, 32).selectExpr("max(depth(id))").show();
    spark.stop();
  }
}
