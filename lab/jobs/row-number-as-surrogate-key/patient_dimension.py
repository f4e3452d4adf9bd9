import sys

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("patient-dimension").getOrCreate()

patients = spark.range(0, 3_200_000, numPartitions=8).select(
    F.xxhash64("id").alias("record_number"),
    (F.col("id") % 900).alias("practice"),
    (1930 + F.col("id") % 95).alias("born"),
)
if PLAN == "a":
    key = F.row_number().over(Window.orderBy("born", "record_number"))
else:
    key = F.monotonically_increasing_id()
patients.withColumn("patient_key", key).write.parquet("out/patients")
spark.stop()
