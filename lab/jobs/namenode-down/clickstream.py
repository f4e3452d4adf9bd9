from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("clickstream-load").getOrCreate()

print(spark.read.parquet("hdfs://127.0.0.1:8020/warehouse/clicks").count())
spark.stop()
