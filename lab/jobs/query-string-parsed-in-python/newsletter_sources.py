import sys
from urllib.parse import parse_qs, urlsplit

from pyspark.sql import SparkSession

PLAN = sys.argv[-1]


def parameter(link: str, name: str) -> str:
    return parse_qs(urlsplit(link).query).get(name, [""])[0]


spark = SparkSession.builder.appName("newsletter-sources").getOrCreate()
spark.udf.register("parameter", parameter)
spark.sql("""
    CREATE TEMPORARY VIEW signups AS
    SELECT concat('https://example.com/join?src=s', id % 25, '&v=', id, '&lang=en&p=2') AS link
    FROM range(0, 1400000, 1, 8)""")
source = "parameter(link, 'src')" if PLAN == "a" else "parse_url(link, 'QUERY', 'src')"
spark.sql(f"SELECT {source} AS source, count(*) AS signups FROM signups GROUP BY 1").show(25)
spark.stop()
