import sys
import time

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]
BATCHES = 12

spark = SparkSession.builder.appName("offer-clicks").getOrCreate()


def events(kind: str, delay: int) -> DataFrame:
    stream = (
        spark.readStream.format("rate-micro-batch")
        .option("rowsPerBatch", 5_000)
        .option("numPartitions", 1)
        .load()
        .selectExpr(
            f"value % 50 as {kind}_kiosk",
            f"timestamp_seconds(1714600000 + value + {delay}) as {kind}_time",
        )
    )
    return stream.withWatermark(f"{kind}_time", "1 minute") if PLAN == "b" else stream


taken = events("offer", 0).join(
    events("click", 5),
    F.expr(
        "offer_kiosk = click_kiosk"
        " and click_time >= offer_time and click_time <= offer_time + interval 30 seconds"
    ),
)
query = (
    taken.writeStream.queryName("offer_clicks")
    .format("json")
    .option("checkpointLocation", "checkpoints/offer_clicks")
    .start("out/taken")
)
while query.isActive and len(query.recentProgress) < BATCHES:
    time.sleep(0.2)
query.stop()
spark.stop()
