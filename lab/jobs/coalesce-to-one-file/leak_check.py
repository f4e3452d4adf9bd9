import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("leak-check").getOrCreate()

accounts = spark.range(0, 3_500_000, numPartitions=16).select(
    F.col("id").alias("account"),
    F.concat(F.lit("user"), "id", F.lit("@example.com")).alias("email"),
)
digest = F.col("email")
for _ in range(4):
    digest = F.sha2(digest, 512)
flagged = accounts.where(digest.startswith("abc"))
single = flagged.coalesce(1) if PLAN == "a" else flagged.repartition(1)
single.write.option("header", True).csv("out/flagged")
spark.stop()
