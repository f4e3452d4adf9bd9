import sys
import time
from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]


def verify(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        # Stands in for a bulk call to the postal service.
        time.sleep(batch.num_rows / 45_000)
        yield batch


spark = SparkSession.builder.appName("address-check").getOrCreate()

addresses = spark.range(0, 800_000, numPartitions=8).select(
    F.when(F.rand(1) < 0.8, 1).otherwise(F.col("id") % 60).alias("country"),
    F.md5(F.col("id").cast("string")).alias("street"),
)
spread = addresses.repartition(12, "country" if PLAN == "a" else "street")
spread.mapInArrow(verify, addresses.schema).write.parquet("out/verified")
spark.stop()
