import sys

from pyspark.sql import SparkSession

PLAN = sys.argv[-1]

STANDINGS = {
    "a": "SELECT school, cume_dist() OVER (ORDER BY mark) AS standing FROM results",
    "b": """
        SELECT /*+ BROADCAST(marks) */ school, standing
        FROM results JOIN (
            SELECT mark, sum(count(*)) OVER (ORDER BY mark) / sum(count(*)) OVER () AS standing
            FROM results GROUP BY mark) marks USING (mark)""",
}

spark = SparkSession.builder.appName("exam-standing").getOrCreate()
spark.sql("""
    CREATE TEMPORARY VIEW results AS
    SELECT id % 3000 AS school, pmod(hash(id), 1000) AS mark FROM range(0, 10000000, 1, 8)""")
spark.sql(STANDINGS[PLAN]).createOrReplaceTempView("standings")
schools = spark.sql("SELECT school, avg(standing) AS standing FROM standings GROUP BY school")
schools.write.parquet("out/schools")
spark.stop()
