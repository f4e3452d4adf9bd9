from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("weekly-kpis").getOrCreate()

spark.sql("""
    CREATE TABLE weekly_kpis USING parquet AS
    SELECT id % 52 AS week, count(*) AS orders FROM range(100000) GROUP BY 1
""")
spark.stop()
