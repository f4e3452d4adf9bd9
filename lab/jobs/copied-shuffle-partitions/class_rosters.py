from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("class-rosters").getOrCreate()

marks = spark.range(0, 60_000, numPartitions=4).selectExpr(
    "id % 9000 as pupil", "id % 400 as class", "id * 37 % 100 as mark"
)
pupils = marks.groupBy("pupil", "class").agg(F.avg("mark").alias("mark"))
print(pupils.groupBy("class").agg(F.avg("mark")).collect()[:3])
spark.stop()
