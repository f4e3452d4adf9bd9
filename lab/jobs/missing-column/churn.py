from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("churn-features").getOrCreate()

accounts = spark.range(5000).select(
    F.col("id").alias("account_id"), (F.col("id") % 4).alias("plan_id")
)
print(accounts.count())
accounts.groupBy("plan").count().show()
spark.stop()
