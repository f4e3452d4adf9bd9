import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("partner-extract").getOrCreate()

orders = spark.range(0, 2_400_000, numPartitions=4).selectExpr(
    "id as order_id",
    "md5(string(id)) as customer",
    "id % 9000 as cents",
    "concat('warehouse-', id % 40) as origin",
)
orders.write.option("compression", sys.argv[-1]).csv("out/orders")
spark.stop()
