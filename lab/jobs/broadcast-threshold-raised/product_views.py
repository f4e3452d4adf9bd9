from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("product-views").getOrCreate()

spark.range(0, 600_000, numPartitions=4).selectExpr(
    "concat('p', id) as sku", "repeat(md5(string(id)), 48) as details"
).write.parquet("stage/products")
views = spark.range(0, 500_000, numPartitions=4).selectExpr("concat('p', id) as sku")
viewed = views.join(spark.read.parquet("stage/products"), "sku", "left")
viewed.agg(F.avg(F.length("details"))).show()
spark.stop()
