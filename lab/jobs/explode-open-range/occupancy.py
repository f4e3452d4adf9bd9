from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("desk-occupancy").getOrCreate()

leases = spark.range(0, 4000, numPartitions=4).selectExpr(
    "id as desk",
    "timestamp'2026-01-05 08:00:00' as starts",
    "if(id % 500 = 499, timestamp'2199-12-31 00:00:00', timestamp'2026-01-05 17:00:00') as ends",
)
minutes = leases.select(
    "desk", F.explode(F.expr("sequence(starts, ends, interval 1 minute)")).alias("minute")
)
minutes.groupBy("minute").count().write.parquet("out/occupancy")
spark.stop()
