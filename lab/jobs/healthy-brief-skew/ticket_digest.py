from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("ticket-digest").getOrCreate()

tickets = spark.range(0, 5_000_000, numPartitions=8).selectExpr(
    "id % 40000 as reporter", "crc32(sha2(string(id), 256)) % 600 as minutes"
)
reporters = tickets.groupBy("reporter").agg(F.avg("minutes").alias("minutes"))
teams = reporters.withColumn("team", F.expr("if(reporter % 10 < 9, 0, reporter % 97)"))
teams.repartition(8, "team").sortWithinPartitions("team", "minutes").write.format("noop").mode(
    "overwrite"
).save()
spark.stop()
