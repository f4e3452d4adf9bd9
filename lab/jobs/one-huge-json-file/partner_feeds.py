from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("partner-feeds").getOrCreate()

offers = spark.read.schema("sku long, title string").option("multiLine", True).json("in/feeds")
offers.write.parquet("out/offers")
spark.stop()
