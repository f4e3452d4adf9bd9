from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("daily-revenue").getOrCreate()

orders = spark.range(0, 2_000_000, numPartitions=8).select(
    F.col("id").alias("order_id"),
    (F.col("id") % 500).alias("store_id"),
    (F.rand(1) * 100).alias("amount"),
)
stores = spark.range(500).select(F.col("id").alias("store_id"), (F.col("id") % 12).alias("region"))
revenue = orders.join(stores, "store_id").groupBy("region").agg(F.sum("amount").alias("revenue"))
revenue.write.parquet("out/revenue")
print(spark.read.parquet("out/revenue").orderBy(F.desc("revenue")).limit(3).collect())
spark.stop()
