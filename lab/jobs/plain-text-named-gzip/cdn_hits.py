from pyspark import SparkContext

sc = SparkContext(appName="cdn-hits")

print(sc.textFile("in/cdn/*.gz").map(lambda line: line.split()[1]).countByValue())
sc.stop()
