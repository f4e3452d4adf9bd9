from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("mailing-list").getOrCreate()

spark.sql("""
    CREATE TEMPORARY VIEW subscribers AS
    SELECT nullif(id % 40, 0) AS brand, repeat(sha2(string(id * 7), 256), 5) AS address
    FROM range(0, 3000000, 1, 8)
""")
spark.sql("""
    CREATE TEMPORARY VIEW opt_outs AS
    SELECT nullif(id % 50, 0) AS brand, repeat(sha2(string(id), 256), 5) AS address
    FROM range(0, 2000000, 1, 16)
""")
spark.sql("""
    SELECT * FROM subscribers
    WHERE (brand, address) NOT IN (SELECT brand, address FROM opt_outs)
""").write.parquet("out/recipients")
spark.stop()
