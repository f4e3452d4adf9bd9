import sys

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]


def finish_step(rows: DataFrame) -> DataFrame:
    return rows.repartition(8) if PLAN == "a" else rows


spark = SparkSession.builder.appName("freight-quotes").getOrCreate()

loads = spark.range(0, 7_000_000, numPartitions=8).select(
    (F.col("id") % 40).alias("lane"),
    (F.rand(1) * 900).alias("kg"),
    (F.rand(2) * 4).alias("cubic_metres"),
    (F.rand(3) * 1500).alias("km"),
)
weighed = finish_step(loads.withColumn("billed_kg", F.greatest("kg", F.col("cubic_metres") * 250)))
priced = finish_step(weighed.withColumn("euros", F.col("billed_kg") * F.col("km") / 4000))
priced.groupBy("lane").sum("kg", "billed_kg", "km", "euros").write.parquet("out/lanes")
spark.stop()
