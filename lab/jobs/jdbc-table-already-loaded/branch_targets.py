from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("branch-targets").getOrCreate()

targets = spark.range(0, 400, numPartitions=2).selectExpr("id AS branch", "id * 250 AS target")
print("targets:", targets.count())
targets.write.jdbc("jdbc:derby:reporting", "branch_targets")
spark.stop()
