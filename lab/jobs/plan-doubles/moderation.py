from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("comment-moderation").getOrCreate()

blocklist = "|".join(f"term{n}" for n in range(100_000))
comments = spark.range(1000).select(F.col("id").cast("string").alias("text"))
comments = comments.withColumn("text", F.replace("text", F.lit(blocklist), F.lit("")))
for _ in range(8):
    comments = comments.union(comments.select(F.reverse("text")))
comments.write.parquet("out/comments")
spark.stop()
