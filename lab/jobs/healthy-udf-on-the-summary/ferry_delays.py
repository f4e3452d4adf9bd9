from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def spoken(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s"


spark = SparkSession.builder.appName("ferry-delays").getOrCreate()

crossings = spark.range(0, 200_000_000, numPartitions=8).select(
    (F.col("id") % 240).alias("route"), F.pmod(F.xxhash64("id"), 1800).alias("late")
)
routes = crossings.groupBy("route").agg(F.avg("late").alias("mean"), F.max("late").alias("worst"))
routes.withColumn("text", F.udf(spoken, useArrow=False)("mean")).write.json("out/routes")
spark.stop()
