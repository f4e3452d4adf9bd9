import time

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("gate-entries").getOrCreate()

scans = spark.readStream.format("rate").option("rowsPerSecond", 2000).load()
entries = (
    scans.withColumn("ticket", F.floor(F.col("value") / 2))
    .withWatermark("timestamp", "3 seconds")
    .dropDuplicatesWithinWatermark(["ticket"])
)
query = (
    entries.writeStream.queryName("gate_entries")
    .option("checkpointLocation", "checkpoints/gate_entries")
    .trigger(processingTime="2 seconds")
    .start("out/entries")
)
while query.isActive and (len(query.recentProgress) < 11 or query.status["isTriggerActive"]):
    time.sleep(0.1)
query.stop()
spark.stop()
