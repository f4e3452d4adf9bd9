from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("returns-by-reason").getOrCreate()

returns = spark.range(0, 400_000, numPartitions=8).select((F.col("id") % 5000).alias("reason"))
returns.groupBy("reason").count().write.parquet("out/returns")
spark.stop()
