package com.example.fulfilment;

import java.io.Serializable;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

public final class OrderRouting {
  public static final class Line implements Serializable {
    private static final long serialVersionUID = 1;
    Integer sku;
    Integer quantity;
    Double price;
  }

  public static final class Order implements Serializable {
    private static final long serialVersionUID = 1;
    Long id;
    Line[] lines;
  }

  private static Order order(long id) {
    Order order = new Order();
    order.id = id;
    order.lines = new Line[5];
    for (int n = 0; n < order.lines.length; n++) {
      Line line = new Line();
      line.sku = (int) (id * (n + 7) % 90_000);
      line.quantity = n + 1;
      line.price = id % 500 / 4.0;
      order.lines[n] = line;
    }
    return order;
  }

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("order-routing");
    if (args[1].equals("b")) {
      conf.registerKryoClasses(new Class<?>[] {Order.class, Line.class, Line[].class});
      conf.set("spark.kryo.referenceTracking", "false");
    }
    try (SparkSession spark = SparkSession.builder().config(conf).getOrCreate()) {
      spark
          .range(0, 1_200_000, 1, 8)
          .javaRDD()
          .mapToPair(id -> new Tuple2<>(id % 4000, order(id)))
          .partitionBy(new HashPartitioner(8))
          .map(routed -> routed._1() + "," + routed._2().id + "," + routed._2().lines.length)
          .saveAsTextFile("out/routes");
    }
  }
}
