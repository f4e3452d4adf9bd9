from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("weather-feeds").getOrCreate()

for day in range(6):
    feeds = spark.range(0, 12_000_000, numPartitions=2).selectExpr(
        "id % 500 as station", f"pmod(xxhash64(id, {day}), 400) / 10 as celsius"
    )
    feeds.groupBy("station").agg(F.avg("celsius"), F.stddev("celsius")).write.parquet(
        f"out/day={day}"
    )
spark.stop()
