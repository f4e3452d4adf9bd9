from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("payroll-import").getOrCreate()

shifts = spark.read.csv("in/shifts.csv", schema="employee int, hours double", mode="FAILFAST")
shifts.write.parquet("out/shifts")
spark.stop()
