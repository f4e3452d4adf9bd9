from collections.abc import Iterable

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def upload(invoices: Iterable[object]) -> None:
    raise ValueError(
        "bad endpoint https://billing:PLANTED-exception-userinfo@127.0.0.1/v1"
        "?api_key=PLANTED-exception-query"
    )


spark = SparkSession.builder.appName("billing-export").getOrCreate()
sc = spark.sparkContext
sc.setLocalProperty("billing.secret", "PLANTED-local-property")
sc.setLocalProperty("billing.endpoint", "https://etl:PLANTED-local-userinfo@127.0.0.1/")
spark.conf.set("spark.billing.secret", "PLANTED-runtime-secret")
spark.conf.set("fs.azure.account.key.archive.dfs.core.windows.net", "PLANTED-runtime-azure")
sc.setJobDescription("export to jdbc:mysql://127.0.0.1/bills?user=etl&password=PLANTED-description")

accounts = spark.range(0, 1000, numPartitions=2).select(
    F.md5(F.col("id").cast("string")).alias("password"),
    F.lit("jdbc:postgresql://127.0.0.1/crm?password=PLANTED-plan-url").alias("origin"),
)
print(accounts.where("password = 'PLANTED-plan-filter'").collect())
accounts.foreachPartition(upload)
spark.stop()
