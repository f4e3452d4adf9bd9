from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("warranty-lookup").getOrCreate()

spark.range(500).selectExpr("id as serial", "id % 36 as months").createOrReplaceTempView("cover")
print(spark.table("cover").count(), "devices covered")


def months_left(serial: int) -> int:
    return int(spark.table("cover").where(f"serial = {serial}").first().months)


print(spark.range(50).rdd.map(lambda repair: months_left(repair.id)).sum())
spark.stop()
