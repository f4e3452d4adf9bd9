from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("mail-search").getOrCreate()

spark.read.orc("in/mail").createTempView("mail")
spark.sql("SELECT count(*) FROM mail WHERE instr(body, 'refund') > 0").show()
spark.stop()
