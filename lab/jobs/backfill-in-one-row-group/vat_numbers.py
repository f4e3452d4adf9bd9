import sys
import time

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def registered(number: str) -> bool:
    if number.endswith("0"):
        # Stands in for the longer check of a foreign number.
        time.sleep(0.001)
    return sum(map(ord, number)) % 11 != 0


spark = SparkSession.builder.appName("vat-numbers").getOrCreate()
traders = spark.read.parquet(sys.argv[1])
checked = traders.withColumn("registered", F.udf(registered, "boolean")("vat_number"))
checked.write.parquet("out/traders")
spark.stop()
