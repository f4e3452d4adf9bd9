from pyspark.sql import SparkSession
from pyspark.sql import functions as F

ZONES = {"DE": 1, "FR": 1, "US": 2}


def zone_of(country: str) -> int:
    return ZONES[country]


spark = SparkSession.builder.appName("shipping-zones").getOrCreate()
parcels = spark.range(0, 40_000, numPartitions=4).select(
    "id", F.when(F.col("id") == 31_337, "XK").otherwise("DE").alias("country")
)
print(parcels.groupBy(F.udf(zone_of, "int")("country").alias("zone")).count().collect())
spark.stop()
