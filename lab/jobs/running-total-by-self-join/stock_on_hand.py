import sys

from pyspark.sql import SparkSession

QUERIES = {
    "a": """
        SELECT m.item, m.seq, sum(earlier.units) AS on_hand
        FROM movements m JOIN movements earlier ON m.item = earlier.item AND earlier.seq <= m.seq
        GROUP BY m.item, m.seq
    """,
    "b": """
        SELECT item, seq, sum(units) OVER (PARTITION BY item ORDER BY seq) AS on_hand
        FROM movements
    """,
}

spark = SparkSession.builder.appName("stock-on-hand").getOrCreate()

spark.range(0, 300_000, numPartitions=4).selectExpr(
    "id % 375 as item", "id as seq", "pmod(xxhash64(id), 41) - 18 as units"
).createTempView("movements")
spark.sql(QUERIES[sys.argv[-1]]).write.parquet("out/on_hand")
spark.stop()
