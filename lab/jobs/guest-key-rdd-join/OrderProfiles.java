import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

public class OrderProfiles {
  public static void main(String[] args) {
    JavaSparkContext sc = new JavaSparkContext(new SparkConf().setAppName("order-profiles"));
    List<Integer> ids = new ArrayList<>();
    for (int id = 0; id < 40_000; id++) {
      ids.add(id);
    }
    JavaPairRDD<Integer, byte[]> orders = sc.parallelize(ids, 8).mapToPair(id -> {
      byte[] document = new byte[20_000];
      byte[] header = new byte[1000];
      new Random(id).nextBytes(header);
      System.arraycopy(header, 0, document, 0, header.length);
      return new Tuple2<>(id % 7 == 0 ? id : 0, document);
    });
    JavaPairRDD<Integer, String> customers =
        sc.parallelize(ids, 4).mapToPair(id -> new Tuple2<>(id, "tier " + id % 4));
    System.out.println(orders.leftOuterJoin(customers, 12).count());
    sc.stop();
  }
}
