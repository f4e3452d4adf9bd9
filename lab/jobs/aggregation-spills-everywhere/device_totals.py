from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("device-totals").getOrCreate()

events = spark.range(0, 9_000_000, numPartitions=24).selectExpr(
    "concat('device-', xxhash64(id % 8000000)) as device", "id % 1500 as bytes"
)
totals = events.groupBy("device").agg(F.sum("bytes"), F.max("bytes"))
totals.write.format("noop").mode("overwrite").save()
spark.stop()
