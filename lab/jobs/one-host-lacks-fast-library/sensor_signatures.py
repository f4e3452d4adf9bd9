import os
import sys

import numpy as np
from pyspark.sql import SparkSession

PLAN = sys.argv[-1]
SAMPLES = 50_000


def has_vector_library() -> bool:
    # Stands in for an optional import, which fails on a host built from an older image.
    return PLAN == "b" or os.environ["SPARK_LOCAL_IP"] != "127.0.0.3"


def signature(trace: int) -> int:
    if has_vector_library():
        return int((np.arange(SAMPLES) * trace % 1009).sum())
    return sum(sample * trace % 1009 for sample in range(SAMPLES))


spark = SparkSession.builder.appName("sensor-signatures").getOrCreate()

for line in range(1, 5):
    traces = spark.sparkContext.range(line * 100_000, line * 100_000 + 12_000, numSlices=8)
    print(line, traces.map(signature).mean())
spark.stop()
