import time
from collections.abc import Iterator

from pyspark import SparkContext


def publish(totals: Iterator[tuple[int, int]]) -> None:
    for _ in totals:
        time.sleep(0.004)


sc = SparkContext(appName="viewer-minutes")
views = sc.range(200_000, numSlices=8).map(lambda view: (view % 6000, view % 90))
views.reduceByKey(lambda a, b: a + b, 24).foreachPartition(publish)
sc.stop()
