from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("daily-orders").getOrCreate()

GUEST = 0
customers = spark.range(0, 800_000, numPartitions=4).select(
    F.col("id").alias("customer_id"), F.md5(F.col("id").cast("string")).alias("salt")
)
orders = spark.range(0, 3_000_000, numPartitions=8).select(
    F.when(F.rand(1) < 0.9, GUEST).otherwise(F.col("id") % 800_000).alias("customer_id"),
    (F.rand(2) * 1e12).cast("long").alias("card"),
)
fingerprint = F.concat("salt", "card")
for _ in range(2):
    fingerprint = F.sha2(fingerprint, 512)
joined = orders.join(customers, "customer_id")
profiles = joined.groupBy("customer_id").agg(F.sum(F.crc32(fingerprint)).alias("checksum"))
profiles.write.format("noop").mode("overwrite").save()
spark.stop()
