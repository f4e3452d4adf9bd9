import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("tank-levels").getOrCreate()
levels = spark.read.orc(sys.argv[1])
summary = levels.groupBy("hour", "tank").agg(
    F.min("litres").alias("lowest"), F.avg("celsius").alias("celsius")
)
summary.write.csv("out/levels", header=True)
spark.stop()
