from pyspark import SparkContext

sc = SparkContext(appName="salary-bands")

print(sc.textFile("webhdfs://127.0.0.1:9870/hr/salaries").count())
sc.stop()
