from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("price-history").getOrCreate()

slow_quote = F.expr("reflect('java.lang.Thread', 'sleep', 20L)")
prices = spark.range(0, 2000, numPartitions=4).withColumn("quote", slow_quote)
prices.write.mode("append").csv("out/prices")
spark.stop()
