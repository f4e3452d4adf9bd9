from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("store-dimension").getOrCreate()

stores = spark.range(0, 800, numPartitions=2).selectExpr("id AS store", "id % 9 AS region")
print("stores:", stores.count())
stores.writeTo("lake.retail.stores").createOrReplace()
spark.stop()
