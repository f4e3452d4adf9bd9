from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("ad-attribution").getOrCreate()

impressions = spark.range(0, 1_000_000, numPartitions=8).selectExpr(
    "if(id % 10 < 8, 'none', concat('c', id)) as campaign", "repeat(md5(string(id)), 12) as url"
)
campaigns = spark.range(0, 1_000_000, numPartitions=4).selectExpr(
    "concat('c', id) as campaign", "id % 70 as advertiser"
)
campaigns.join(impressions.hint("shuffle_hash"), "campaign", "full").write.parquet(
    "out/attribution"
)
spark.stop()
