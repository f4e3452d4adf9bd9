from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("store-receipts").getOrCreate()

orders = spark.range(0, 20_000, numPartitions=4).selectExpr("id % 8 as store", "id as order_id")
payments = spark.range(0, 20_000, numPartitions=4).selectExpr(
    "id % 8 as store", "id as paid_order_id", "md5(cast(id as string)) as reference"
)
paid = orders.repartition(8, "store").join(payments, "store")
receipts = paid.groupBy("store").agg(
    F.collect_list(F.struct("order_id", "reference")).alias("receipts")
)
receipts.write.parquet("out/receipts")
spark.stop()
