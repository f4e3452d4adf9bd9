from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("pallet-notes").getOrCreate()

spark.sql("""
    CREATE TEMPORARY VIEW scans AS
    SELECT CASE WHEN id % 4 > 0 THEN 'UNASSIGNED' ELSE 'P' || (id DIV 200) END AS pallet,
           repeat(md5(string(id)), 25) AS note
    FROM range(0, 720000, 1, 48)
""")
spark.sql("""
    INSERT OVERWRITE DIRECTORY 'out/pallets' USING parquet
    SELECT pallet, listagg(note, '; ') AS notes FROM scans GROUP BY pallet
""")
spark.stop()
