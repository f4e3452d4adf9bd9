from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("postcode-counts").getOrCreate()

spark.read.parquet("in/addresses").groupBy("postcode").count().write.csv("out/postcodes")
spark.stop()
