from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("finance-close").enableHiveSupport().getOrCreate()

spark.sql("SELECT account, sum(amount) FROM finance.postings GROUP BY account").show()
spark.stop()
