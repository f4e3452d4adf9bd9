import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("buoy-handover").getOrCreate()

measures = ["wave_height", "wave_period", "wind_speed", "water_temperature", "salinity"]
samples = spark.range(0, 4_500_000, numPartitions=6).select(
    (F.col("id") % 800).alias("buoy"),
    F.timestamp_seconds(1_767_225_600 + F.col("id")).alias("taken"),
    *[(F.rand(seed) * 30).alias(name) for seed, name in enumerate(measures)],
)
if PLAN == "a":
    samples.write.json("out/samples", compression="gzip")
else:
    samples.write.parquet("out/samples", compression="snappy")
spark.stop()
