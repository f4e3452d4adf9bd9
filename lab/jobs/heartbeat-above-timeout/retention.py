from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("cohort-retention").getOrCreate()

print(spark.range(1000).groupBy(F.col("id") % 7).count().collect())
spark.stop()
