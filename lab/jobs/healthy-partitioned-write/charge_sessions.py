from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("charge-sessions").getOrCreate()

sessions = spark.range(0, 5_000_000, numPartitions=8).selectExpr(
    "xxhash64(id) as session",
    "id % 12 + 1 as month",
    "md5(string(id % 90000)) as charger",
    "id * 37 % 80000 as wh",
)
sessions.repartition("month").write.partitionBy("month").parquet("out/sessions")
spark.stop()
