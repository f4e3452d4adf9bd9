import time

from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql import functions as F

PAYMENTS = 1400


def notify(payment: Row) -> None:
    # Stands in for a call to the notification service.
    time.sleep(0.016)


def publish(batch: DataFrame, batch_id: int) -> None:
    batch.where(F.col("value") < PAYMENTS).foreach(notify)


spark = SparkSession.builder.appName("card-alerts").getOrCreate()

payments = (
    spark.readStream.format("rate").option("rowsPerSecond", 100).option("numPartitions", 4).load()
)
query = (
    payments.writeStream.queryName("card_alerts")
    .foreachBatch(publish)
    .option("checkpointLocation", "checkpoints/card_alerts")
    .trigger(processingTime="1 second")
    .start()
)
while query.isActive and sum(batch["numInputRows"] for batch in query.recentProgress) < PAYMENTS:
    time.sleep(0.1)
query.stop()
spark.stop()
