from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("device-match").getOrCreate()

spark.range(0, 20_000_000, numPartitions=40).selectExpr(
    "sha2(cast(id as string), 256) as device"
).createTempView("devices")
spark.range(0, 50_000_000, numPartitions=40).selectExpr(
    "sha2(cast(id % 999 as string), 256) as device"
).createTempView("visits")
spark.sql("SELECT /*+ BROADCAST(d) */ count(*) FROM visits v JOIN devices d USING (device)").show()
spark.stop()
