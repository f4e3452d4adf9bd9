import sys

from pyspark.sql import SparkSession

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("meter-dispute").getOrCreate()
spark.read.parquet("in/intervals").createOrReplaceTempView("intervals")
account = "7004211" if PLAN == "a" else "'7004211'"
spark.sql(f"SELECT * FROM intervals WHERE account = {account}").write.parquet("out/dispute")
spark.stop()
