from operator import add

from pyspark import SparkContext

sc = SparkContext(appName="word-count")

lines = sc.range(200_000, numSlices=8).map(lambda n: f"page{n % 997} user{n % 101} view")
counts = lines.flatMap(str.split).map(lambda word: (word, 1)).reduceByKey(add, 4)
print(counts.takeOrdered(3, key=lambda pair: -pair[1]))
sc.stop()
