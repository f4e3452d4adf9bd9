import sqlite3

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

rates = sqlite3.connect(":memory:")
rates.execute("create table rates as select 'EUR' as code, 1.09 as rate")


def to_dollars(amount: float) -> float:
    return amount * float(rates.execute("select rate from rates").fetchone()[0])


spark = SparkSession.builder.appName("currency-conversion").getOrCreate()
payments = spark.range(10_000).select((F.rand(1) * 50).alias("amount"))
print(payments.count())
payments.select(F.udf(to_dollars, "double")("amount").alias("dollars")).write.parquet(
    "out/payments"
)
spark.stop()
