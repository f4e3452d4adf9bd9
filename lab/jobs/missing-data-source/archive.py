from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("event-archive").getOrCreate()

events = spark.range(10_000).select("id", F.current_date().alias("day"))
events.write.format("avro").save("out/archive")
spark.stop()
