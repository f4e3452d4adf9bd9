import traceback

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("daily-signups").getOrCreate()

spark.range(40_000).selectExpr("id % 28 as day").groupBy("day").count().write.parquet("out/days")
try:
    spark.sql("SELECT max(day) FROM signups_audit").show()
except AnalysisException:
    traceback.print_exc()
spark.stop()
