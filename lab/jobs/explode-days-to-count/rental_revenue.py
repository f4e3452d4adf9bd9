import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("rental-revenue").getOrCreate()

rentals = spark.range(0, 1_000_000, numPartitions=8).selectExpr(
    "id % 200 as branch",
    "20 + id % 60 as rate",
    "date_add(date'2024-01-01', int(id % 365)) as first_day",
    "date_add(date'2025-06-01', int(id % 500)) as last_day",
)
if PLAN == "a":
    days = rentals.withColumn("day", F.explode(F.sequence("first_day", "last_day")))
    charges = days.where(F.year("day") == 2025).select("branch", F.col("rate").alias("amount"))
else:
    end = F.least("last_day", F.lit("2025-12-31").cast("date"))
    charges = rentals.select(
        "branch", ((F.datediff(end, F.lit("2025-01-01")) + 1) * F.col("rate")).alias("amount")
    )
charges.groupBy("branch").sum("amount").write.parquet("out/revenue")
spark.stop()
