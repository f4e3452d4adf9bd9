import java.util.Iterator;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.apache.spark.api.java.function.ForeachPartitionFunction;
import org.apache.spark.sql.SparkSession;

public class PushMessages {
  static final long END = -1;

  static void push(Iterator<Long> recipients) throws InterruptedException {
    BlockingQueue<Long> outbox = new ArrayBlockingQueue<>(50);
    Thread sender = new Thread(() -> {
      try {
        while (outbox.take() > 0) {
          Thread.sleep(1);
        }
      } catch (InterruptedException stopped) {
        Thread.currentThread().interrupt();
      }
    });
    sender.start();
    while (recipients.hasNext()) {
      outbox.put(recipients.next());
    }
    outbox.put(END);
    sender.join();
  }

  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("push-messages").getOrCreate();
    spark.range(0, 2000, 1, 10)
        .foreachPartition((ForeachPartitionFunction<Long>) PushMessages::push);
    spark.stop();
  }
}
