import time

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("sensor-counts").getOrCreate()

readings = spark.readStream.format("rate").option("rowsPerSecond", 500).load()
counts = (
    readings.withWatermark("timestamp", "2 seconds")
    .groupBy(F.window("timestamp", "2 seconds"), (F.col("value") % 20).alias("sensor"))
    .count()
)
query = (
    counts.writeStream.queryName("sensor_counts")
    .outputMode("update")
    .format("noop")
    .option("checkpointLocation", "checkpoints/sensor_counts")
    .trigger(processingTime="2 seconds")
    .start()
)
while query.isActive and (len(query.recentProgress) < 8 or query.status["isTriggerActive"]):
    time.sleep(0.1)
query.stop()
spark.stop()
