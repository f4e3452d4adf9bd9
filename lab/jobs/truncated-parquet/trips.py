from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("trip-totals").getOrCreate()

print(spark.read.parquet("in/trips").agg(F.sum("metres")).collect())
spark.stop()
