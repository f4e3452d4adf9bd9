from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("order-enrichment").getOrCreate()

products = spark.range(0, 2_000_000, numPartitions=8).select(
    F.col("id").alias("product_id"), F.repeat(F.md5(F.col("id").cast("string")), 16).alias("blurb")
)
lines = spark.range(0, 5_000_000, numPartitions=8).select(
    (F.col("id") % 2_000_000).alias("product_id")
)
lines.join(F.broadcast(products), "product_id").write.parquet("out/lines")
spark.stop()
