import sys
from datetime import datetime

import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]


def hour_of(stamps: pd.Series) -> pd.Series:
    return stamps.apply(lambda stamp: datetime.strptime(stamp, "%d.%m.%Y %H:%M:%S %z").hour)


spark = SparkSession.builder.appName("parking-hours").getOrCreate()

tickets = spark.read.parquet("in/tickets")
if PLAN == "a":
    hour = F.pandas_udf(hour_of, "int")("issued")
else:
    hour = F.substring("issued", 12, 2).cast("int")
tickets.groupBy(hour.alias("hour")).agg(F.sum("cents").alias("cents")).write.parquet("out/hours")
spark.stop()
