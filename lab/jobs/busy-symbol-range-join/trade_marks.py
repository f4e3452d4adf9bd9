import sys

from pyspark.sql import SparkSession

SAME_DAY = "AND t.day = p.day" if sys.argv[-1] == "b" else ""

spark = SparkSession.builder.appName("trade-marks").getOrCreate()

spark.sql("""
    CREATE TEMP VIEW trades AS
    SELECT symbol, day, day * 86400 + pmod(xxhash64(id, 2), 86400) AS at, id % 90 + 1 AS lots
    FROM (
        SELECT id, if(id % 5 < 3, 0, id % 500000) AS symbol, pmod(id % 500000 div 5, 250) AS day
        FROM range(0, 2500000, 1, 4)
    )
""")
spark.sql("""
    CREATE TEMP VIEW prices AS
    SELECT symbol, day, day * 86400 + id % 2 * 43200 AS since,
           day * 86400 + (id % 2 + 1) * 43200 AS until, rand(7) * 500 AS price
    FROM (
        SELECT id, if(id < 500, 0, id div 2) AS symbol,
               if(id < 500, id div 2, pmod(id div 10, 250)) AS day
        FROM range(0, 1000000, 1, 4)
    )
""")
spark.sql(f"""
    SELECT t.day, sum(t.lots * p.price) AS turnover
    FROM trades t
    JOIN prices p ON t.symbol = p.symbol {SAME_DAY} AND t.at >= p.since AND t.at < p.until
    GROUP BY t.day
""").write.parquet("out/turnover")
spark.stop()
