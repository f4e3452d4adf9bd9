from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("seller-fees").getOrCreate()

sellers = spark.range(0, 600_000, numPartitions=4).selectExpr(
    "id as seller", "md5(string(id)) as contract"
)
sales = spark.range(0, 4_000_000, numPartitions=16).selectExpr(
    "if(rand(1) < 0.6, 7, id % 600000) as seller", "xxhash64(id) as sale"
)
sales.join(sellers, "seller").write.format("noop").mode("overwrite").save()
spark.stop()
