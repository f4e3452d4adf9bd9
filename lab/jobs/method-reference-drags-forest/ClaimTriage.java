package com.example.insurance;

import java.io.Serializable;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

public final class ClaimTriage {
  static final class Node implements Serializable {
    private static final long serialVersionUID = 1;
    final int feature;
    final float value;
    final Node left;
    final Node right;

    Node(Random random, int depth) {
      feature = random.nextInt(20);
      value = random.nextFloat();
      left = depth == 0 ? null : new Node(random, depth - 1);
      right = depth == 0 ? null : new Node(random, depth - 1);
    }
  }

  static final class Forest implements Serializable {
    private static final long serialVersionUID = 1;
    final Node[] trees = new Node[60];

    Forest(Random random) {
      for (int n = 0; n < trees.length; n++) {
        trees[n] = new Node(random, 12);
      }
    }

    double score(long claim) {
      double votes = 0;
      for (Node tree : trees) {
        Node node = tree;
        while (node.left != null) {
          node = (claim >> node.feature & 1) == 0 ? node.left : node.right;
        }
        votes += node.value;
      }
      return votes / trees.length;
    }
  }

  public static void main(String[] args) {
    try (JavaSparkContext sc = new JavaSparkContext(new SparkConf().setAppName("claim-triage"))) {
      Forest forest = new Forest(new Random(5));
      JavaRDD<Long> claims = sc.parallelize(LongStream.range(0, 96_000).boxed().toList(), 140);
      JavaRDD<Double> scores;
      if (args[1].equals("a")) {
        scores = claims.map(forest::score);
      } else {
        Broadcast<Forest> shared = sc.broadcast(forest);
        scores = claims.map(claim -> shared.value().score(claim));
      }
      System.out.println(scores.filter(score -> score > 0.55).count());
    }
  }
}
