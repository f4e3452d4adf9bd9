from operator import add

from pyspark import SparkContext

sc = SparkContext(appName="top-referrers")

print(sc.range(10_000, numSlices=4).map(lambda visit: (visit % 9, 1)).reduceByKey(add).collect())
sc.stop()
