import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("store-targets").getOrCreate()

sales = spark.range(0, 20_000, numPartitions=2).selectExpr(
    "id % 70 as store", "id * 37 % 900 as cents"
)
if PLAN == "a":
    totals = {
        store: sales.where(F.col("store") == store).agg(F.sum("cents")).first()[0]
        for store in range(70)
    }
else:
    totals = dict(sales.groupBy("store").sum("cents").collect())
print(sorted(totals.items())[:5])
spark.stop()
