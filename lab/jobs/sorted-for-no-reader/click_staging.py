import sys

from pyspark.sql import SparkSession

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("click-staging").getOrCreate()

spark.range(0, 12_000_000, numPartitions=8).selectExpr(
    "xxhash64(id) as visitor", "id % 5000 as page", "id % 90 as seconds"
).createTempView("clicks")
order = "ORDER BY visitor" if PLAN == "a" else ""
spark.sql(f"SELECT * FROM clicks WHERE seconds > 0 {order}").write.parquet("staging/clicks")
print(spark.read.parquet("staging/clicks").groupBy("page").avg("seconds").take(3))
spark.stop()
