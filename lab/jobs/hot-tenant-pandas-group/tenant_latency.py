import pandas as pd
from pyspark.sql import SparkSession


def summarize(requests: pd.DataFrame) -> pd.DataFrame:
    routes = requests["url"].str.upper().str.slice(0, 1900)
    return pd.DataFrame({"tenant": requests["tenant"][:1], "routes": routes.nunique()})


spark = SparkSession.builder.appName("tenant-latency").getOrCreate()
requests = spark.range(0, 400_000, numPartitions=4).selectExpr(
    "if(id % 20 = 0, id % 1999, 7) as tenant", "repeat(md5(string(id)), 64) as url"
)
summary = requests.groupBy("tenant").applyInPandas(summarize, "tenant long, routes long")
summary.write.json("out/tenants")
spark.stop()
