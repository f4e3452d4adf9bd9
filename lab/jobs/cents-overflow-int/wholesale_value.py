from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("wholesale-value").getOrCreate()

lines = spark.range(0, 60_000, numPartitions=6).select(
    (F.col("id") % 12).alias("depot"),
    (F.col("id") / 10).cast("int").alias("units"),
    (F.col("id") % 500 * 900).cast("int").alias("price_cents"),
)
value = F.sum(F.col("units") * F.col("price_cents"))
lines.rollup("depot").agg(value.alias("value_cents")).show()
spark.stop()
