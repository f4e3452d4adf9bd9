import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.unsafe.Platform;

public class SpeechTagger {
  static final long LAYER_BYTES = 40L << 20;

  static int tag(int recording) throws InterruptedException {
    long[] layers = new long[12];
    for (int layer = 0; layer < layers.length; layer++) {
      layers[layer] = Platform.allocateMemory(LAYER_BYTES);
      Platform.setMemory(layers[layer], (byte) 1, LAYER_BYTES);
      Thread.sleep(200);
    }
    for (long layer : layers) {
      Platform.freeMemory(layer);
    }
    return recording % 3;
  }

  public static void main(String[] args) {
    JavaSparkContext sc = new JavaSparkContext(new SparkConf().setAppName("speech-tagger"));
    System.out.println(sc.parallelize(List.of(1, 2, 3, 4), 4).map(SpeechTagger::tag).collect());
    sc.stop();
  }
}
