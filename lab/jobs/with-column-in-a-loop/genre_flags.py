import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("genre-flags").getOrCreate()

titles = spark.range(0, 20_000, numPartitions=2).selectExpr("id", "pmod(hash(id), 200) as genre")
flags = {f"g{genre}": F.expr(f"genre = {genre}") for genre in range(200)}
if PLAN == "a":
    for name, flag in flags.items():
        titles = titles.withColumn(name, flag)
else:
    titles = titles.withColumns(flags)
titles.write.parquet("out/flags")
spark.stop()
