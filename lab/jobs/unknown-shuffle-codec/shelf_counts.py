from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("shelf-counts").getOrCreate()

spark.range(50_000).selectExpr("id % 40 as shelf").groupBy("shelf").count().show()
spark.stop()
