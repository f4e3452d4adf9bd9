from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("loyalty-points").getOrCreate()

receipts = (
    spark.range(0, 400_000, numPartitions=40)
    .selectExpr("id", "repeat(md5(string(id)), 31) as text")
    .cache()
)
print(receipts.count())
members = spark.range(0, 400_000, numPartitions=4).selectExpr(
    "concat('m', id) as member", "repeat(md5(string(id)), 28) as profile"
)
points = spark.range(0, 400_000, numPartitions=4).selectExpr(
    "concat('m', id) as member", "id % 50 as points"
)
earned = points.join(members.hint("shuffle_hash"), "member")
print(earned.agg(F.sum(F.length("profile") * F.col("points"))).collect())
print(receipts.where("text like '7%'").count())
spark.stop()
