from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("customs-scans").getOrCreate()

spark.sql("""
    CREATE TEMPORARY VIEW parcels AS
    SELECT id % 40 AS carrier, id AS tracking, id % 190 AS origin, id % 900 AS declared
    FROM range(0, 7000000, 1, 8)
""")
spark.sql("""
    CREATE TEMPORARY VIEW scans AS
    SELECT id * 121 % 40 AS carrier, id * 121 AS tracking, id % 25 AS gate
    FROM range(0, 60000, 1, 2)
""")
spark.sql("""
    SELECT gate, tracking, origin, declared
    FROM scans LEFT JOIN parcels USING (carrier, tracking)
""").write.parquet("out/declarations")
spark.stop()
