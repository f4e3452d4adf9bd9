from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("video-checksums").getOrCreate()

videos = spark.read.format("binaryFile").load("in/videos")
print(videos.select("path", F.crc32("content")).collect())
spark.stop()
