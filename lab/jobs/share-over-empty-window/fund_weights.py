import sys

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("fund-weights").getOrCreate()

positions = spark.range(0, 14_000_000, numPartitions=8).selectExpr(
    "id as position", "pmod(xxhash64(id), 1000000) as cents"
)
if PLAN == "a":
    with_total = positions.withColumn("total", F.sum("cents").over(Window.partitionBy()))
else:
    with_total = positions.crossJoin(positions.agg(F.sum("cents").alias("total")))
weights = with_total.select("position", (F.col("cents") / F.col("total")).alias("weight"))
weights.write.format("noop").mode("overwrite").save()
spark.stop()
