from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("campaign-conversion").getOrCreate()

campaigns = spark.range(0, 5000, numPartitions=4).select(
    F.col("id").alias("campaign"),
    (F.col("id") % 1700).alias("clicks"),
    (F.col("id") % 9).alias("sales"),
)
rates = campaigns.withColumn("conversion", F.col("sales") / F.col("clicks"))
print(rates.agg(F.avg("conversion")).collect())
spark.stop()
