import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("app-telemetry").getOrCreate()

raw = spark.range(0, 400_000, numPartitions=4).selectExpr(
    """to_json(named_struct('os', concat('os', id % 5), 'screen', concat('s', id % 40),
    'build', id % 12, 'country', id % 70, 'hour', id % 24, 'device', md5(string(id)))) as body"""
)
schema = "os string, screen string, build int, country int, hour int, device string"
events = raw.select(F.inline(F.array(F.from_json("body", schema))))
if PLAN == "b":
    events = events.cache()
for dimension in ("os", "screen", "build", "country", "hour"):
    print(events.groupBy(dimension).agg(F.max("device")).collect()[:3])
spark.stop()
