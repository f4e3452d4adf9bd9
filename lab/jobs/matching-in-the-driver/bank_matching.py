import sys

from pyspark.sql import SparkSession

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("bank-matching").getOrCreate()

invoices = spark.range(0, 24_000, numPartitions=4).selectExpr(
    "id as invoice", "concat('RF', id * 7) as reference"
)
payments = spark.range(0, 24_000, numPartitions=4).selectExpr(
    "id as payment", "concat('RF', id * 14) as reference"
)
if PLAN == "a":
    open_invoices = [tuple(row) for row in invoices.collect()]
    pairs = [
        (reference, payment, invoice)
        for payment, reference in payments.collect()
        for invoice, expected in open_invoices
        if expected == reference
    ]
    matched = spark.createDataFrame(pairs, "reference string, payment long, invoice long")
else:
    matched = payments.join(invoices, "reference")
matched.write.parquet("out/matched")
spark.stop()
