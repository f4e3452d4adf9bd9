from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("survey-tables").getOrCreate()

answers = (
    spark.range(0, 3_000_000, numPartitions=4)
    .selectExpr(
        "id % 9 as age",
        "id % 14 as region",
        "id % 4 as channel",
        "id % 31 as wave",
        "crc32(sha2(string(id), 512)) % 11 as score",
    )
    .cache()
)
for dimension in ("age", "region", "channel", "wave"):
    print(answers.groupBy(dimension).avg("score").collect()[:3])
answers.unpersist()
spark.stop()
