import sys

from pyspark.sql import SparkSession

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("toll-day").getOrCreate()

spark.read.parquet("in/passages").createTempView("passages")
wanted = "date_format(passed_at, 'yyyy-MM-dd') = '2026-03-14'"
if PLAN == "b":
    wanted += " AND day = '2026-03-14'"
spark.sql(
    f"SELECT gate, sum(cents) AS cents FROM passages WHERE {wanted} GROUP BY gate"
).write.parquet("out/gates")
spark.stop()
