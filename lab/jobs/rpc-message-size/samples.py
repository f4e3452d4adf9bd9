import random
import zlib

from pyspark import SparkContext

sc = SparkContext(appName="sample-checksums")

recordings = [random.randbytes(100_000) for _ in range(160)]
print(sc.parallelize(recordings, 4).map(zlib.crc32).sum())
sc.stop()
