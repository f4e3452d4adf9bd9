from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("ledger-sort").getOrCreate()

entries = spark.range(0, 3_000_000, numPartitions=48).select(
    F.xxhash64("id").alias("account"), F.repeat(F.md5(F.col("id").cast("string")), 28).alias("memo")
)
ledger = entries.repartition("account").sortWithinPartitions("account")
ledger.write.format("noop").mode("overwrite").save()
spark.stop()
