import time
from collections.abc import Iterable, Iterator
from operator import add

from pyspark import SparkContext, TaskContext


def geocode(index: int, addresses: Iterable[int]) -> Iterator[tuple[int, int]]:
    time.sleep(0.3)
    if index % 4 == 1 and TaskContext.get().attemptNumber() == 0:
        raise RuntimeError("geocoder session was not ready")
    return ((address % 50, 1) for address in addresses)


sc = SparkContext(appName="address-geocoding")
districts = sc.range(120_000, numSlices=12).mapPartitionsWithIndex(geocode)
print(districts.reduceByKey(add, 4).count())
sc.stop()
