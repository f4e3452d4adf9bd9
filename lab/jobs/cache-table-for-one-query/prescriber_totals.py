import sys

from pyspark.sql import SparkSession

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("prescriber-totals").getOrCreate()
spark.sql("""
    CREATE TEMPORARY VIEW dispensed AS
    SELECT id AS item, id % 700 AS practice, pmod(hash(id), 6000) AS cents,
           md5(string(id)) AS patient, sha1(string(id)) AS script,
           concat('batch-', id % 100003) AS batch, concat('pharmacy-', id % 9001) AS pharmacy,
           date_add(DATE '2026-01-01', int(id % 300)) AS day, id % 90 / 3 AS dose
    FROM range(0, 2600000, 1, 12)""")
if PLAN == "a":
    spark.sql("CACHE TABLE dispensed")
totals = spark.sql("SELECT practice, sum(cents) AS cents FROM dispensed GROUP BY practice")
totals.write.parquet("out/practices")
spark.stop()
