import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("till-totals").getOrCreate()

schema = "till int, receipt string, lines array<struct<sku: string, cents: long>>"
receipts = spark.read.schema(schema).json(sys.argv[1])
totals = receipts.select(
    "till", F.expr("aggregate(lines, 0L, (sum, line) -> sum + line.cents)").alias("cents")
)
totals.groupBy("till").agg(F.sum("cents").alias("cents")).write.parquet("out/totals")
spark.stop()
