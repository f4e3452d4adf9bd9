from operator import add

from pyspark import SparkContext

sc = SparkContext(appName="supplier-spend")

invoices = sc.range(100_000, numSlices=8).map(lambda invoice: (invoice % 400, invoice % 90))
print(invoices.reduceByKey(add, 8).count())
sc.stop()
