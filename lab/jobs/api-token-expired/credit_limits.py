from urllib.request import Request, urlopen

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def profile(company: int) -> str:
    url = f"http://127.0.0.1:8443/v2/companies/{company}"
    with urlopen(Request(url, headers={"Authorization": "Bearer dummy"}), timeout=5) as answer:
        return str(answer.read().decode())


spark = SparkSession.builder.appName("credit-limits").getOrCreate()
companies = spark.range(0, 200, numPartitions=4)
companies.withColumn("profile", F.udf(profile)("id")).write.json("out/profiles")
spark.stop()
