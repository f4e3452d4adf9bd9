import random

from pyspark import SparkContext

sc = SparkContext(appName="item-embeddings")

vectors = sc.range(200_000, numSlices=40).map(lambda item: (item, random.randbytes(4096)))
print(len(vectors.collectAsMap()))
sc.stop()
