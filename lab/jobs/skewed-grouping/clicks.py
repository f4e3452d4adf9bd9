from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("click-sessions").getOrCreate()

CRAWLER = 7
clicks = spark.range(0, 7_000_000, numPartitions=16).select(
    F.when(F.rand(1) < 0.9, CRAWLER).otherwise(F.col("id") % 100_000).alias("visitor_id"),
    (F.rand(2) * 86_400_000).cast("long").alias("at"),
)
visit = Window.partitionBy("visitor_id").orderBy("at")
gaps = clicks.withColumn("gap", F.col("at") - F.lag("at").over(visit))
gaps.write.format("noop").mode("overwrite").save()
spark.stop()
