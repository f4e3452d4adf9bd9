from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("dispatch-summary").getOrCreate()

dispatches = spark.read.load("in/dispatches/day=2026-03-14")
dispatches.groupBy("carrier").count().write.csv("out/dispatches")
spark.stop()
