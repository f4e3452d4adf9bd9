import importlib
import sys

from pyspark import SparkContext

sys.path.append("vendor")
pricing = importlib.import_module("pricing")

sc = SparkContext(appName="discount-run")
print(sc.range(10_000, numSlices=4).map(pricing.discounted).sum())
sc.stop()
