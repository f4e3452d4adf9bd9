import sys
from operator import add

from pyspark import SparkContext

sc = SparkContext(appName="tag-counts")
posts = sc.range(200_000, numSlices=int(sys.argv[-1]))
tags = posts.flatMap(lambda post: [f"tag{post % 97}", f"tag{post % 13}"])
print(tags.map(lambda tag: (tag, 1)).reduceByKey(add).takeOrdered(5, lambda pair: -pair[1]))
sc.stop()
