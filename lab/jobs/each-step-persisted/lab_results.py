import sys

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("lab-results").getOrCreate()


def step(table: DataFrame) -> DataFrame:
    return table.persist() if PLAN == "a" else table


raw = step(
    spark.range(0, 4_000_000, numPartitions=8).selectExpr(
        "concat('sample-', id) as sample", "id % 70 as assay", "xxhash64(id) % 9000 as reading"
    )
)
valid = step(raw.where("reading > -8000"))
scaled = step(valid.withColumn("level", F.col("reading") / 7))
print(scaled.groupBy("assay").agg(F.avg("level"), F.count("sample")).take(3))
spark.stop()
