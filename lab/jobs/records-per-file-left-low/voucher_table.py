from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("voucher-table").getOrCreate()
spark.sql("""
    CREATE TABLE vouchers USING parquet AS
    SELECT id AS voucher,
           upper(substr(md5(string(id)), 1, 10)) AS code,
           5 * (1 + id % 8) AS euros,
           date_add(DATE '2026-01-01', int(id % 180)) AS expires
    FROM range(0, 240000, 1, 4)""")
spark.stop()
