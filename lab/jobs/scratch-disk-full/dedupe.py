from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("contact-dedupe").getOrCreate()

contacts = spark.range(0, 3_000_000, numPartitions=8).select(
    F.sha2(F.col("id").cast("string"), 256).alias("email")
)
print(contacts.repartition(16, "email").distinct().count())
spark.stop()
