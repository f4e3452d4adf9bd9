from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("visitor-journeys").getOrCreate()

views = spark.range(0, 1_500_000, numPartitions=24).select(
    F.when(F.rand(1) > 0.8, F.col("id") % 20_000).alias("visitor"),
    F.repeat(F.md5(F.col("id").cast("string")), 12).alias("page"),
)
views.groupBy("visitor").agg(F.collect_list("page").alias("pages")).write.parquet("out/journeys")
spark.stop()
