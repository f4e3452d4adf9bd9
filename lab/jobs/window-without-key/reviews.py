from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("review-digest").getOrCreate()

reviews = spark.range(0, 1_500_000, numPartitions=8).select(
    (F.col("id") % 50_000).alias("product"),
    F.repeat(F.md5(F.col("id").cast("string")), 12).alias("text"),
)
digest = reviews.withColumn(
    "related", F.slice(F.collect_list("text").over(Window.partitionBy()), 1, 3)
)
digest.write.parquet("out/digest")
spark.stop()
