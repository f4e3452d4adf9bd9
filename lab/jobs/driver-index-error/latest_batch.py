from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def newest(batches: list[int]) -> int:
    return sorted(batches)[-1]


spark = SparkSession.builder.appName("latest-batch").getOrCreate()
loads = spark.range(0, 10_000, numPartitions=4).select((F.col("id") % 30).alias("batch"))
print(newest([row.batch for row in loads.where("batch > 30").distinct().collect()]))
spark.stop()
