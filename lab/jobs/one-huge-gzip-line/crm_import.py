from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("crm-import").getOrCreate()

contacts = spark.read.schema("id long, note string").json("in/crm")
contacts.write.parquet("out/crm")
spark.stop()
