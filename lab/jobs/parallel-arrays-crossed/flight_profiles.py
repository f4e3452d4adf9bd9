from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("flight-profiles").getOrCreate()

spark.range(0, 40, numPartitions=4).selectExpr(
    "id AS flight",
    "sequence(id, id + 299) AS seconds",
    "transform(sequence(1, 300), n -> n * 35.0D + id) AS altitudes",
    "transform(sequence(1, 300), n -> n * 1.5D + id) AS speeds",
).write.parquet("stage/flights")
spark.read.parquet("stage/flights").createTempView("flights")
spark.sql("""
    SELECT flight, collect_list(struct(second, altitude, speed)) AS profile
    FROM flights
    LATERAL VIEW explode(seconds) s AS second
    LATERAL VIEW explode(altitudes) a AS altitude
    LATERAL VIEW explode(speeds) v AS speed
    GROUP BY flight
""").write.json("out/profiles")
spark.stop()
