import time

from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("two-reports").getOrCreate()

spark.range(0, 400_000, numPartitions=8).selectExpr("id", "id % 12 as month").write.orc("stage")
time.sleep(5)
spark.read.orc("stage").groupBy("month").count().show()
spark.stop()
