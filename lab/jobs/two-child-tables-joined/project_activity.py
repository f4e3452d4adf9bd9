import sys

from pyspark.sql import SparkSession

PLAN = sys.argv[-1]

QUERIES = {
    "a": """
        SELECT project, count(DISTINCT commenter) AS commenters, count(DISTINCT author) AS authors
        FROM comments JOIN commits USING (project)
        GROUP BY project""",
    "b": """
        SELECT project, commenters, authors
        FROM (SELECT project, count(DISTINCT commenter) AS commenters FROM comments GROUP BY 1)
        JOIN (SELECT project, count(DISTINCT author) AS authors FROM commits GROUP BY 1)
        USING (project)""",
}

spark = SparkSession.builder.appName("project-activity").getOrCreate()
spark.sql("""
    CREATE TEMPORARY VIEW comments AS
    SELECT id DIV 100 AS project, pmod(hash(id), 40) AS commenter FROM range(0, 900000, 1, 6)""")
spark.sql("""
    CREATE TEMPORARY VIEW commits AS
    SELECT id DIV 100 AS project, pmod(hash(-id), 15) AS author FROM range(0, 900000, 1, 6)""")
spark.sql(QUERIES[PLAN]).write.parquet("out/activity")
spark.stop()
