import sys

from pyspark.sql import SparkSession

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("booking-history").getOrCreate()

bookings = spark.range(0, 400_000, numPartitions=24).selectExpr(
    "id as booking", "date_add(date'2026-01-01', int(id % 60)) as day", "id * 37 % 900 as price"
)
if PLAN == "b":
    bookings = bookings.repartition("day")
bookings.write.partitionBy("day").parquet("out/bookings")
spark.stop()
