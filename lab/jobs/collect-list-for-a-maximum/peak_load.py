import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("peak-load").getOrCreate()

samples = spark.range(0, 22_000_000, numPartitions=12).selectExpr(
    "id % 100 as feeder", "pmod(xxhash64(id), 1000000) as watts"
)
peak = F.array_max(F.collect_list("watts")) if PLAN == "a" else F.max("watts")
samples.groupBy("feeder").agg(peak.alias("peak")).write.parquet("out/peaks")
spark.stop()
