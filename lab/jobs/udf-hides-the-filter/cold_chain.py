import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("cold-chain").getOrCreate()

readings = spark.read.parquet("in/readings")
is_audited = F.udf(lambda site: site == 17, "boolean")
wanted = is_audited("site") if PLAN == "a" else F.col("site") == 17
readings.where(wanted).groupBy("fridge").agg(F.max("celsius")).write.parquet("out/fridges")
spark.stop()
