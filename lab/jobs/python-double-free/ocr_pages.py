import ctypes
from collections.abc import Iterator

import pandas as pd
from pyspark.sql import SparkSession


def recognize(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    libc = ctypes.CDLL(None)
    libc.malloc.restype = ctypes.c_void_p
    for pages in batches:
        buffer = ctypes.c_void_p(libc.malloc(256))
        if (pages["id"] == 2750).any():
            libc.free(buffer)
        libc.free(buffer)
        yield pages


spark = SparkSession.builder.appName("ocr-pages").getOrCreate()
spark.range(0, 4000, numPartitions=8).mapInPandas(recognize, "id long").write.orc("out/pages")
spark.stop()
