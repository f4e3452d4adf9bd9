from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("meter-load").getOrCreate()

hours = ", ".join(f"cast(id * {hour} as string) AS h{hour}" for hour in range(24))
spark.sql(
    f"CREATE TEMP VIEW staged AS SELECT {hours}, id % 1500 AS meter FROM range(0, 60000, 1, 4)"
)
spark.sql("CREATE TABLE readings USING orc PARTITIONED BY (meter) AS SELECT * FROM staged")
spark.stop()
