from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("account-events").getOrCreate()

SYSTEM_ACCOUNT = 1
accounts = spark.range(0, 2_000_000, numPartitions=4).selectExpr("id as account", "id % 5 as tier")
events = spark.range(0, 1_200_000, numPartitions=8).select(
    F.when(F.rand(1) < 0.85, SYSTEM_ACCOUNT).otherwise(F.col("id")).alias("account"),
    F.repeat(F.md5(F.col("id").cast("string")), 19).alias("payload"),
)
accounts.join(events, "account", "left").write.parquet("out/events")
spark.stop()
