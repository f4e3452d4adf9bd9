import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("recall-notices").getOrCreate()

vehicles = spark.range(0, 5_000_000, numPartitions=8).selectExpr(
    "concat('VIN', id * 7919) as vin", "concat('owner-', id) as owner"
)
recalls = spark.range(0, 40_000, numPartitions=4).selectExpr(
    "concat('VIN', id * 7919 * 120) as vin", "id % 12 as campaign"
)
if PLAN == "a":
    vehicles = F.broadcast(vehicles)
recalls.join(vehicles, "vin").write.parquet("out/notices")
spark.stop()
