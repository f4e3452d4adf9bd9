package com.example.media;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

public final class FrameEncode {
  private static int encode(int frame) {
    return ByteBuffer.allocateDirect(300 << 20).putInt(frame).position();
  }

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("frame-encode");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      JavaRDD<Integer> frames = sc.parallelize(List.of(1, 2, 3, 4), 4);
      System.out.println(frames.map(FrameEncode::encode).collect());
    }
  }
}
