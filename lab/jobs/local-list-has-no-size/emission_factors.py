import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("emission-factors").getOrCreate()

factors = spark.createDataFrame(
    [(fuel, f"scope-{fuel % 3 + 1}", 0.2 + fuel / 100) for fuel in range(300)],
    "fuel long, scope string, factor double",
)
burns = spark.range(0, 40_000_000, numPartitions=8).select(
    F.pmod(F.xxhash64("id"), F.lit(300)).alias("fuel"),
    (F.rand(1) * 80).alias("litres"),
    (F.rand(2) * 900).alias("km"),
)
joined = burns.join(factors if PLAN == "a" else F.broadcast(factors), "fuel")
joined.groupBy("scope").agg(
    F.sum(F.col("litres") * F.col("factor")).alias("kg"), F.sum("km").alias("km")
).show()
spark.stop()
