from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("lift-rides").getOrCreate()

scans = spark.readStream.schema("lift int, pass long").option("maxFilesPerTrigger", 1).csv("in")
(
    scans.groupBy("lift")
    .count()
    .writeStream.outputMode("update")
    .format("memory")
    .queryName("rides")
    .option("checkpointLocation", "checkpoints/rides")
    .trigger(availableNow=True)
    .start()
    .awaitTermination()
)
print(spark.table("rides").count())
spark.stop()
