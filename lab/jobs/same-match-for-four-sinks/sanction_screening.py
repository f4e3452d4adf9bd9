import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("sanction-screening").getOrCreate()

payees = spark.range(0, 2800, numPartitions=4).select(
    F.col("id").alias("payee"), F.substring(F.md5(F.col("id").cast("string")), 1, 20).alias("name")
)
listed = spark.range(0, 600, numPartitions=1).select(
    F.substring(F.sha1(F.col("id").cast("string")), 1, 20).alias("alias")
)
nearest = F.array_min(F.transform("aliases", lambda alias: F.levenshtein("name", alias)))
screened = (
    payees.crossJoin(listed.agg(F.collect_list("alias").alias("aliases")))
    .groupBy("payee")
    .agg(F.min(nearest).alias("distance"))
)
if PLAN == "b":
    screened = screened.cache()
print("to review:", screened.where("distance < 13").count())
screened.write.parquet("out/archive")
screened.where("distance < 13").write.json("out/review")
screened.where("distance >= 13").select("payee").write.csv("out/cleared")
spark.stop()
