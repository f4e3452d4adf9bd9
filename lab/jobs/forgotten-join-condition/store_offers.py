from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("store-offers").getOrCreate()

spark.range(0, 40_000, numPartitions=4).selectExpr(
    "id as store", "id % 16 as region"
).createOrReplaceTempView("stores")
spark.range(0, 20_000, numPartitions=2).selectExpr(
    "id * 2 as store", "sha2(string(id), 256) as coupon"
).createOrReplaceTempView("promotions")
spark.sql("""
    SELECT s.region, array_agg(concat(s.store, ':', p.coupon)) AS offers
    FROM stores s, promotions p
    GROUP BY s.region
""").write.parquet("out/offers")
spark.stop()
