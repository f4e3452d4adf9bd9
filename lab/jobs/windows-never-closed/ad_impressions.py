import sys
import time

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("ad-impressions").getOrCreate()

impressions = (
    spark.readStream.format("rate-micro-batch")
    .option("rowsPerBatch", 100_000)
    .option("advanceMillisPerBatch", 60_000)
    .option("numPartitions", 2)
    .load()
)
if PLAN == "b":
    impressions = impressions.withWatermark("timestamp", "30 seconds")
counts = impressions.groupBy(
    F.window("timestamp", "1 minute"), (F.col("value") % 80_000).alias("ad")
).count()
query = (
    counts.writeStream.queryName("ad_impressions")
    .outputMode("complete" if PLAN == "a" else "update")
    .foreachBatch(lambda batch, batch_id: batch.write.json(f"out/batch={batch_id}"))
    .option("checkpointLocation", "checkpoints/ad_impressions")
    .start()
)
while query.isActive and len(query.recentProgress) < 12:
    time.sleep(0.1)
query.stop()
spark.stop()
