from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("catalog-stats").getOrCreate()

products = (
    spark.range(0, 400_000, numPartitions=4)
    .select("id", (F.col("id") % 30).alias("category"), (F.rand(1) * 80).alias("price"))
    .cache()
)
print(products.groupBy("category").avg("price").collect())
print(products.where("price > 70").count())

ratings = spark.sparkContext.range(200_000, numSlices=4).map(lambda n: n % 5 + 1)
ratings.setName("ratings").cache()
print(ratings.mean())
products.unpersist(blocking=True)
print(ratings.countByValue())
spark.stop()
