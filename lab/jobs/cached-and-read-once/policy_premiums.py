import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("policy-premiums").getOrCreate()

policies = spark.range(0, 3_000_000, numPartitions=8).select(
    (F.col("id") % 30).alias("region"),
    *[(F.xxhash64("id", F.lit(n)) % 100_000).alias(f"cover_{n}") for n in range(16)],
)
if PLAN == "a":
    policies = policies.cache()
totals = policies.groupBy("region").agg(*[F.sum(f"cover_{n}") for n in range(16)])
print(totals.collect()[:2])
spark.stop()
