from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("fleet-mileage").getOrCreate()

legs = spark.range(0, 90_000, numPartitions=4).selectExpr("id % 60 as van", "id % 45 as miles")
legs.groupBy("van").sum("miles").show()
spark.stop()
