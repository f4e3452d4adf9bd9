from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("turnstile-rates").getOrCreate()

taps = spark.readStream.format("rate").option("rowsPerSecond", 200).load()
rates = taps.groupBy(F.window("timestamp", "1 minute"), (F.col("value") % 8).alias("gate")).count()
query = rates.writeStream.option("checkpointLocation", "state/rates").start("out/rates")
query.awaitTermination(20)
spark.stop()
