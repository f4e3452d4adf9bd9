import sys

from pyspark.sql import SparkSession

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("active-buyers").getOrCreate()

spark.range(0, 800_000, numPartitions=8).selectExpr(
    "id as order_id", "id % 1000 as firm", "id % 900 as cents"
).createTempView("orders")
spark.range(0, 500_000, numPartitions=4).selectExpr(
    "id % 800 as firm", "id as visit"
).createTempView("visits")
join = "JOIN" if PLAN == "a" else "LEFT SEMI JOIN"
spark.sql(f"""
    SELECT DISTINCT order_id, orders.firm, cents
    FROM orders {join} visits ON orders.firm = visits.firm
""").write.parquet("out/orders")
spark.stop()
