import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("inventory-snapshot").getOrCreate()

inventory = spark.range(5000).select("id", (F.col("id") % 40).alias("units"))
inventory.write.mode(sys.argv[1]).parquet("out/snapshot")
spark.stop()
