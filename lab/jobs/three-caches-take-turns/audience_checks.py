import sys

from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]
MARKETS = ["de", "fr", "it"]
PREFIXES = ["0", "3", "7", "a", "f"]

spark = SparkSession.builder.appName("audience-checks").getOrCreate()


def audience(market: str) -> DataFrame:
    email = F.concat(F.lit("member-"), F.col("id"), F.lit(f"@example.{market}"))
    members = spark.range(0, 1_100_000, numPartitions=12)
    return members.select(F.sha2(email, 512).alias("token")).persist(StorageLevel.MEMORY_ONLY)


def check(members: DataFrame, prefix: str) -> None:
    print(prefix, members.where(F.substring("token", 1, 1) == prefix).count())


audiences = [audience(market) for market in MARKETS]
if PLAN == "a":
    for prefix in PREFIXES:
        for members in audiences:
            check(members, prefix)
else:
    for members in audiences:
        for prefix in PREFIXES:
            check(members, prefix)
        members.unpersist(blocking=True)
spark.stop()
