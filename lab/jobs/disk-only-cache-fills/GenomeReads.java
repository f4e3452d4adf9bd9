import java.util.Random;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;

public class GenomeReads {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("genome-reads").getOrCreate();
    JavaRDD<byte[]> reads = spark.range(0, 40_000, 1, 16).javaRDD().map(id -> {
      byte[] bases = new byte[4000];
      new Random(id).nextBytes(bases);
      return bases;
    });
    reads.persist(StorageLevel.DISK_ONLY());
    System.out.println(reads.count() + " " + reads.filter(bases -> bases[0] > 0).count());
    spark.stop();
  }
}
