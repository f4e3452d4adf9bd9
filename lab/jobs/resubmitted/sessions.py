import time
from collections.abc import Iterable, Iterator
from operator import add

from pyspark import SparkContext


def parse(events: Iterable[int]) -> Iterator[tuple[int, int]]:
    time.sleep(0.6)
    return ((event % 1000, 1) for event in events)


sc = SparkContext(appName="session-rollup")
print(sc.range(240_000, numSlices=24).mapPartitions(parse).reduceByKey(add, 4).count())
sc.stop()
