package com.example.social;

import java.util.List;
import java.util.Random;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

public final class FollowerGraph {
  private record Member(Member follows, Member invitedBy) {}

  private static int build(int seed) {
    Random random = new Random(seed);
    Member[] members = new Member[120_000_000];
    for (int id = 1; id < members.length; id++) {
      members[id] = new Member(members[random.nextInt(id)], members[random.nextInt(id)]);
    }
    return members.length;
  }

  public static void main(String[] args) {
    SparkConf conf = new SparkConf().setAppName("follower-graph");
    try (JavaSparkContext sc = new JavaSparkContext(conf)) {
      System.out.println(sc.parallelize(List.of(1), 1).map(FollowerGraph::build).collect());
    }
  }
}
