import sys

from pyspark.sql import SparkSession

PLAN = sys.argv[-1]
BUCKETS = 64

spark = SparkSession.builder.appName("library-loans").getOrCreate()

loans = spark.range(0, 400_000, numPartitions=32).selectExpr(
    "id as loan", "pmod(xxhash64(id), 90000) as member", "date_add('2024-01-01', int(id % 365)) due"
)
if PLAN == "b":
    loans = loans.repartition(4, "member")
loans.write.bucketBy(BUCKETS, "member").format("orc").saveAsTable("loans")
spark.stop()
