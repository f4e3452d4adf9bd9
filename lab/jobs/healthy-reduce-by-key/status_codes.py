from operator import add

from pyspark import SparkContext

sc = SparkContext(appName="status-codes")
lines = sc.range(5_000_000, numSlices=8).map(lambda n: f"GET /page/{n % 800} {200 + n % 3 * 100}")
hits = lines.map(lambda line: (line.split(" ", 1)[1], 1)).reduceByKey(add, 4)
hits.saveAsTextFile("out/hits")
sc.stop()
