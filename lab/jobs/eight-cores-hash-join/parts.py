from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("parts-pricing").getOrCreate()

parts = spark.range(0, 1_600_000, numPartitions=16).selectExpr(
    "concat('n', id) as part", "repeat(md5(string(id)), 22) as spec"
)
quotes = spark.range(0, 1_600_000, numPartitions=16).selectExpr(
    "concat('n', id) as part", "id % 97 as price"
)
priced = quotes.join(parts.hint("shuffle_hash"), "part")
print(priced.agg(F.sum(F.length("spec") * F.col("price"))).collect())
spark.stop()
