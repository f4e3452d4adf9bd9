import sys

from pyspark import SparkContext

sc = SparkContext(appName="edi-messages")
segments = sc.textFile(sys.argv[1])
print(segments.map(lambda segment: segment.split("+")[0]).countByValue())
sc.stop()
