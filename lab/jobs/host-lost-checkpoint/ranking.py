import time

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("page-ranking").getOrCreate()

ranks = spark.range(0, 200_000, numPartitions=8).withColumn("rank", F.rand(1)).localCheckpoint()
print("ranks ready")
time.sleep(3)
print(ranks.agg(F.sum("rank")).collect())
spark.stop()
