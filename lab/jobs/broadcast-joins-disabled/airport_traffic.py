from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("airport-traffic").getOrCreate()

spark.range(0, 24_000_000, numPartitions=8).selectExpr(
    "pmod(xxhash64(id), 4000) as airport", "id % 300 as passengers"
).createTempView("flights")
spark.range(0, 4000, numPartitions=1).selectExpr(
    "id as airport", "concat('country-', id % 150) as country"
).createTempView("airports")
spark.sql("""
    SELECT country, sum(passengers) AS passengers
    FROM flights JOIN airports USING (airport)
    GROUP BY country
""").write.parquet("out/traffic")
spark.stop()
