package com.example.web;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

public final class AgentFamilies {
  private static final List<String> RULES =
      IntStream.range(0, 30).mapToObj(n -> "^Browser" + n + "/(\\d+)\\.(\\d+) \\(.*\\)$").toList();
  private static final List<Pattern> COMPILED = RULES.stream().map(Pattern::compile).toList();

  private static int family(String agent, boolean compiled) {
    for (int n = 0; n < RULES.size(); n++) {
      if (compiled ? COMPILED.get(n).matcher(agent).matches() : agent.matches(RULES.get(n))) {
        return n;
      }
    }
    return -1;
  }

  public static void main(String[] args) throws IOException {
    boolean compiled = args[1].equals("b");
    try (SparkSession spark = SparkSession.builder().appName("agent-families").getOrCreate()) {
      UDF1<String, Integer> family = agent -> family(agent, compiled);
      spark.udf().register("family", family, DataTypes.IntegerType);
      spark
          .range(0, 1_500_000, 1, 8)
          .selectExpr("concat('Browser', id % 40, '/', id % 120, '.0 (Linux)') agent")
          .selectExpr("family(agent) family")
          .groupBy("family")
          .count()
          .show();
    }
  }
}
