import sys

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("loan-balances").getOrCreate()

instalments = spark.range(0, 96_000, numPartitions=4).selectExpr(
    "id % 24 as book", "id as due", "id * 37 % 900 as cents"
)
book = Window.partitionBy("book")
if PLAN == "a":
    remaining = book.orderBy("due").rowsBetween(Window.currentRow, Window.unboundedFollowing)
else:
    remaining = book.orderBy(F.desc("due")).rowsBetween(
        Window.unboundedPreceding, Window.currentRow
    )
instalments.withColumn("outstanding", F.sum("cents").over(remaining)).write.parquet("out/balances")
spark.stop()
