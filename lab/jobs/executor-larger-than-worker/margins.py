from pyspark import SparkContext

sc = SparkContext(appName="weekly-margins")

print(sc.range(100_000, numSlices=4).map(lambda sale: sale % 13).mean())
sc.stop()
