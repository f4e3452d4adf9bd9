import numpy as np
import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

# The humidity sensor's calibration curve.
MEASURED = np.linspace(0, 100, 400)
ACTUAL = MEASURED + 2 * np.sin(MEASURED / 16)


def apparent(celsius: pd.Series, humidity: pd.Series) -> pd.Series:
    relative = np.interp(humidity, MEASURED, ACTUAL) / 100
    vapour = relative * 6.105 * np.exp(17.27 * celsius / (237.7 + celsius))
    return celsius + 0.33 * vapour - 4


spark = SparkSession.builder.appName("heat-index").getOrCreate()

readings = spark.range(0, 4_000_000, numPartitions=4).selectExpr(
    "id % 300 as station",
    "double(id % 45) as celsius",
    "double(crc32(sha2(string(id), 256)) % 99 + 1) as humidity",
)
felt = F.pandas_udf(apparent, "double")("celsius", "humidity")
readings.groupBy("station").agg(F.avg(felt).alias("felt")).write.parquet("out/felt")
spark.stop()
