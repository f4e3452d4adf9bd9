from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("basket-sizes").getOrCreate()

spark.sql("SELECT id % 30 AS items, count(*) AS baskets FROM range(200000) GROUP BY 1").show()
spark.stop()
