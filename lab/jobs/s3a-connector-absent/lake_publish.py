from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("lake-publish").getOrCreate()

visits = spark.range(20_000).selectExpr("id as visit", "id % 24 as hour")
print(visits.count(), "visits to publish")
visits.write.mode("overwrite").parquet("s3a://example-lake/visits")
spark.stop()
