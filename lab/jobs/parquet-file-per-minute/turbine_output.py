import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("turbine-output").getOrCreate()

readings = spark.read.parquet(sys.argv[1])
readings.groupBy("turbine").agg(F.avg("watts"), F.max("rpm")).write.parquet("out/turbines")
spark.stop()
