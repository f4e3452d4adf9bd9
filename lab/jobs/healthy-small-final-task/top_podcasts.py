from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("top-podcasts").getOrCreate()

plays = spark.range(0, 40_000_000, numPartitions=8).selectExpr(
    "pmod(xxhash64(id), 500) as show", "id % 3600 as seconds"
)
shows = plays.groupBy("show").agg(F.sum("seconds").alias("seconds"))
chart = shows.withColumn("place", F.rank().over(Window.orderBy(F.desc("seconds"))))
chart.coalesce(1).write.option("header", True).csv("out/chart")
spark.stop()
