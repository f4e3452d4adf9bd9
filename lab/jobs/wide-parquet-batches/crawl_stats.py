from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("crawl-stats").getOrCreate()

pages = spark.read.parquet("in/pages")
print(pages.agg(F.sum(F.length("html"))).collect())
spark.stop()
