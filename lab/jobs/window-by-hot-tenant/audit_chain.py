import sys

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("audit-chain").getOrCreate()

events = spark.range(0, 2_200_000, numPartitions=8).selectExpr(
    "if(rand(1) < 0.95, 0, id % 400) as tenant", "id as event", "id % 5000 as seat"
)
# An event's predecessor is the one before it on the same seat.
if PLAN == "a":
    history = Window.partitionBy("tenant").orderBy("seat", "event")
else:
    history = Window.partitionBy("tenant", "seat").orderBy("event")
previous = F.when(F.lag("seat").over(history) == F.col("seat"), F.lag("event").over(history))
link = F.concat_ws("|", "event", previous)
for _ in range(6):
    link = F.sha2(link, 512)
events.select("event", F.crc32(link).alias("link")).write.parquet("out/chain")
spark.stop()
