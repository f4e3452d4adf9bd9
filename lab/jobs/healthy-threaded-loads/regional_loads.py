from concurrent.futures import ThreadPoolExecutor

from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("regional-loads").getOrCreate()


def load(region: int) -> None:
    sales = spark.range(0, 1_500_000, numPartitions=1).selectExpr(
        "id % 100 as shop", f"crc32(sha2(string(id + {region}), 256)) % 5000 as cents"
    )
    sales.groupBy("shop").sum("cents").write.parquet(f"out/region={region}")


with ThreadPoolExecutor(3) as pool:
    list(pool.map(load, range(6)))
spark.stop()
