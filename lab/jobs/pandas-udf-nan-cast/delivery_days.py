import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def whole_days(hours: pd.Series) -> pd.Series:
    return (hours / 24).round().astype("int64")


spark = SparkSession.builder.appName("delivery-days").getOrCreate()
parcels = spark.range(0, 80_000, numPartitions=8).selectExpr(
    "id % 9 as depot", "if(id between 61000 and 61004, null, id % 200) as hours"
)
days = F.pandas_udf(whole_days, "long")
parcels.groupBy("depot").agg(F.avg(days("hours"))).write.parquet("out/days")
spark.stop()
