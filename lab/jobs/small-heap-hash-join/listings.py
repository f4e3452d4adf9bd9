from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("listing-views").getOrCreate()

listings = spark.range(0, 1_600_000, numPartitions=8).selectExpr(
    "concat('l', id) as listing", "repeat(md5(string(id)), 31) as text"
)
views = spark.range(0, 1_600_000, numPartitions=8).selectExpr(
    "concat('l', id) as listing", "id % 31 as views"
)
viewed = views.join(listings.hint("shuffle_hash"), "listing")
print(viewed.agg(F.sum(F.length("text") * F.col("views"))).collect())
spark.stop()
