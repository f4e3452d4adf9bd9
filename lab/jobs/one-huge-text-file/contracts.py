from pyspark import SparkContext

sc = SparkContext(appName="contract-index")

contracts = sc.wholeTextFiles("in/contracts", 12)
print(contracts.mapValues(lambda text: text.count("liability")).values().sum())
sc.stop()
