import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("tier-exports").getOrCreate()

purchases = spark.range(0, 2_400_000, numPartitions=4).select(
    F.expr("concat('member', id % 20011, '@example.com')").alias("email"),
    F.expr("pmod(hash(id), 9000)").alias("cents"),
)
members = (
    purchases.groupBy(F.sha2(F.lower("email"), 256).alias("member"))
    .agg(F.sum("cents").alias("cents"))
    .withColumn("tier", F.expr("width_bucket(cents, 490000, 590000, 4)"))
)
if PLAN == "b":
    members = members.cache()
for tier in range(6):
    members.where(F.col("tier") == tier).write.csv(f"out/tier-{tier}")
spark.stop()
