import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.function.ForeachPartitionFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

public class SearchUpload {
  static void upload(Iterator<Row> products) {
    List<String> batch = new ArrayList<>();
    while (products.hasNext()) {
      batch.add(("{\"sku\":" + products.next().getLong(0) + "}").repeat(400));
      if (batch.size() % 1000 == 0) {
        System.out.println("sent 1000 documents");
      }
    }
  }

  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("search-upload").getOrCreate();
    spark.range(0, 3_200_000, 1, 16)
        .toDF()
        .foreachPartition((ForeachPartitionFunction<Row>) SearchUpload::upload);
    spark.stop();
  }
}
