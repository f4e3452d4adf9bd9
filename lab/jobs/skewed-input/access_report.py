from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("access-report").getOrCreate()

schema = "visitor long, path string, status int, bytes long"
requests = spark.read.schema(schema).csv("in/access")
print(
    requests.groupBy("status")
    .agg(F.sum("bytes"), F.max(F.sha2("path", 512)), F.max("visitor"))
    .collect()
)
spark.stop()
