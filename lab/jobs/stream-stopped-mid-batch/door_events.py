import time

from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("door-events").getOrCreate()

events = spark.readStream.format("rate-micro-batch").option("rowsPerBatch", 2000).load()
query = (
    events.selectExpr("value % 20 as door")
    .groupBy("door")
    .count()
    .writeStream.outputMode("update")
    .format("noop")
    .option("checkpointLocation", "state/doors")
    .start()
)
while query.isActive and len(query.recentProgress) < 3:
    time.sleep(0.2)
time.sleep(0.3)
query.stop()
spark.stop()
