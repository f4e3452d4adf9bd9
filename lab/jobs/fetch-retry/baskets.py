import time
from collections.abc import Iterable, Iterator
from operator import add

from pyspark import SparkContext


def price(totals: Iterable[tuple[int, int]]) -> Iterator[int]:
    time.sleep(0.4)
    return (total for _, total in totals)


sc = SparkContext(appName="basket-totals")
items = sc.range(200_000, numSlices=8).map(lambda item: (item % 5000, item % 7))
print(items.reduceByKey(add, 12).mapPartitions(price).sum())
sc.stop()
