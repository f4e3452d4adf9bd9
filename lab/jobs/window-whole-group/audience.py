from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("audience-reach").getOrCreate()

spark.range(0, 4_000_000, numPartitions=8).selectExpr(
    "id % 4 as platform", "repeat(md5(string(id)), 16) as agent"
).createTempView("views")
reach = spark.sql("""
    SELECT platform, size(collect_set(agent) OVER (PARTITION BY platform)) AS agents
    FROM views
""")
reach.write.parquet("out/reach")
spark.stop()
