from pyspark.sql import Row, SparkSession

RATE = 0.035


def commission(sale: Row) -> tuple[int, float]:
    return sale.broker, sale.premium * RATE


spark = SparkSession.builder.appName("broker-commission").getOrCreate()
sales = spark.range(0, 20_000, numPartitions=4).selectExpr(
    "id % 60 AS broker", "CAST(id / 7 AS DECIMAL(10, 2)) AS premium"
)
print(sales.rdd.map(commission).foldByKey(0.0, lambda a, b: a + b).top(5, key=lambda row: row[1]))
spark.stop()
