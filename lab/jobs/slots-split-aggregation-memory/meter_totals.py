from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("meter-totals").getOrCreate()

readings = spark.range(0, 36_000_000, numPartitions=16).select(
    (F.col("id") % 750_000).alias("meter"), (F.col("id") % 977 / 10).alias("kwh")
)
readings.groupBy("meter").agg(
    F.sum("kwh").alias("total"),
    F.min("kwh").alias("base"),
    F.max("kwh").alias("peak"),
    F.count("*").alias("readings"),
).write.parquet("out/totals")
spark.stop()
