import time

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def translate(dish: str) -> str:
    # Stands in for a model that takes this long on each phrase.
    time.sleep(0.005)
    return dish[::-1]


spark = SparkSession.builder.appName("menu-translation").getOrCreate()
lines = spark.range(0, 600_000, numPartitions=6).select(
    F.concat(F.lit("dish "), (F.col("id") * 13 % 3200).cast("string")).alias("dish")
)
dishes = lines.distinct()
dishes.withColumn("french", F.udf(translate)("dish")).write.json("out/dishes")
spark.stop()
