from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("scoring-extract").getOrCreate()

features = spark.range(0, 3_000_000, numPartitions=12).select(
    "id", *(F.rand(n).alias(f"f{n}") for n in range(5))
)
print(features.toPandas().describe())
spark.stop()
