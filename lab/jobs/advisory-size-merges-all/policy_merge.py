from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("policy-merge").getOrCreate()

spark.range(0, 900_000, numPartitions=6).selectExpr(
    "concat('k', id) as policy", "repeat(sha1(string(id)), 14) as terms"
).createOrReplaceTempView("policies")
spark.range(0, 900_000, numPartitions=6).selectExpr(
    "concat('k', id) as policy", "id % 400 as premium"
).createOrReplaceTempView("renewals")
spark.sql("""
    SELECT /*+ SHUFFLE_HASH(p) */ max(length(terms) + premium)
    FROM renewals r JOIN policies p USING (policy)
""").show()
spark.stop()
