import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("campaign-reach").getOrCreate()

sends = spark.range(60_000).selectExpr("id % 30 as campaign", "id % 7001 as reader")
print(sends.count(), "sends")
spark.conf.set("spark.sql.shuffle.partitions", sys.argv[1])
sends.distinct().groupBy("campaign").count().show()
spark.stop()
