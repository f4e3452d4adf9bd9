import time

import numpy as np
import pandas as pd
from pyspark.sql import SparkSession


def simulate(history: pd.DataFrame) -> pd.DataFrame:
    scenarios = []
    for _ in range(20):
        scenarios.append(np.full(5_000_000, history["units"].mean()))
        time.sleep(0.2)
    return pd.DataFrame({"units": [sum(each.mean() for each in scenarios) / len(scenarios)]})


spark = SparkSession.builder.appName("demand-forecast").getOrCreate()
sales = spark.range(0, 8000, numPartitions=2).selectExpr("id % 4 as store", "id % 17 as units")
print(sales.groupBy("store").applyInPandas(simulate, "units double").collect())
spark.stop()
