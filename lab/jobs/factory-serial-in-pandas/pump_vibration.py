import sys

import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]


def envelope(readings: pd.DataFrame) -> pd.DataFrame:
    recent = readings.sort_values("at")["level"].rolling(600, min_periods=1)
    spread = recent.quantile(0.95) - recent.quantile(0.05)
    worst = (spread / recent.median()).max()
    return pd.DataFrame({"serial": [readings["serial"].iloc[0]], "worst": [worst]})


spark = SparkSession.builder.appName("pump-vibration").getOrCreate()

readings = spark.range(0, 7_000_000, numPartitions=4).select(
    F.when(F.col("id") % 10 < 9, 0).otherwise(F.col("id") % 1500).alias("serial"),
    F.col("id").alias("at"),
    (F.rand(3) + 1).alias("level"),
)
if PLAN == "b":
    readings = readings.where("serial != 0")
pumps = readings.groupBy("serial").applyInPandas(envelope, "serial long, worst double")
pumps.write.parquet("out/pumps")
spark.stop()
