import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("coupon-audit").getOrCreate()

coupons = spark.range(0, 800_000, numPartitions=2).select(
    F.col("id").alias("coupon_id"), F.md5(F.col("id").cast("string")).alias("code")
)
sales = spark.range(0, 2_000_000, numPartitions=8).select(
    F.col("id").alias("sale_id"), F.when(F.rand(1) < 0.03, F.col("id") % 800_000).alias("coupon")
)
key = F.col("coupon") if PLAN == "a" else F.coalesce("coupon", -1 - F.col("sale_id"))
seal = F.concat_ws("|", "sale_id", "code")
for _ in range(4):
    seal = F.sha2(seal, 512)
audit = sales.join(coupons, key == coupons.coupon_id, "left")
audit.select("sale_id", "code", F.crc32(seal).alias("seal")).write.parquet("out/audit")
spark.stop()
