import threading

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("adhoc-analysis").getOrCreate()

sc = spark.sparkContext
sc.setJobGroup("cell-12", "distinct visitors", interruptOnCancel=True)
threading.Timer(9, sc.cancelJobGroup, ["cell-12"]).start()
visitors = spark.range(0, 400_000_000, numPartitions=2000).select(
    F.md5(F.col("id").cast("string")).alias("visitor")
)
print(visitors.agg(F.approx_count_distinct("visitor")).collect())
spark.stop()
