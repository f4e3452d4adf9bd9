import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("parcel-weights").getOrCreate()

parcels = spark.range(0, 16_000_000, numPartitions=8).selectExpr(
    "id % 300 as depot", "xxhash64(id) % 30000 as grams", "xxhash64(id, 1) % 900 as km"
)
if PLAN == "a":
    parcels = parcels.repartition(16)
parcels.groupBy("depot").agg(F.avg("grams"), F.sum("km")).write.parquet("out/depots")
spark.stop()
