import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]


def digits(phone: str) -> str:
    return "".join(character for character in phone if character.isdigit())


spark = SparkSession.builder.appName("phone-numbers").getOrCreate()

contacts = spark.range(0, 4_000_000, numPartitions=8).select(
    F.concat(F.lit("+44 (20) "), F.col("id") * 7919 % 10_000, F.lit("-"), F.col("id") % 9973).alias(
        "phone"
    )
)
clean = F.udf(digits)("phone") if PLAN == "a" else F.translate("phone", "+ ()-", "")
areas = contacts.groupBy(F.substring(clean, 1, 6).alias("exchange")).count()
areas.write.parquet("out/exchanges")
spark.stop()
