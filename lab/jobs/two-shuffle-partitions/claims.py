from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("claims-match").getOrCreate()

claims = spark.range(0, 2_000_000, numPartitions=8).selectExpr(
    "concat('p', id) as policy", "repeat(md5(string(id)), 19) as notes"
)
policies = spark.range(0, 2_000_000, numPartitions=8).selectExpr(
    "concat('p', id) as policy", "id % 12 as product"
)
matched = policies.join(claims.hint("shuffle_hash"), "policy")
print(matched.groupBy("product").agg(F.sum(F.length("notes"))).collect())
spark.stop()
