import numpy as np
from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def peak(clip: int) -> float:
    samples = np.ones(64)
    stride = 1 << 40 if clip == 1500 else samples.itemsize
    return float(np.lib.stride_tricks.as_strided(samples, (64,), (stride,)).max())


spark = SparkSession.builder.appName("audio-levels").getOrCreate()
clips = spark.range(0, 2000, numPartitions=4)
print(clips.select(F.max(F.udf(peak, "double")("id"))).collect())
spark.stop()
