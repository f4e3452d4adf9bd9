from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("merchant-export").getOrCreate()

sales = spark.range(0, 400_000, numPartitions=4).select(
    (F.col("id") % 2000).alias("merchant"), "id", F.rand(1).alias("amount")
)
sales.write.partitionBy("merchant").option("compression", "gzip").parquet("out/sales")
spark.stop()
