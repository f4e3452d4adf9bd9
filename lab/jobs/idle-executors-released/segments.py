import time

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("customer-segments").getOrCreate()

customers = (
    spark.range(0, 100_000, numPartitions=8).withColumn("spend", F.rand(1)).localCheckpoint()
)
time.sleep(10)
print(customers.where("spend > 0.9").count())
spark.stop()
