import time
from collections.abc import Iterable, Iterator
from operator import add

from pyspark import SparkContext, TaskContext


def render(index: int, images: Iterable[int]) -> Iterator[tuple[int, int]]:
    dawdles = index in (2, 4) and TaskContext.get().attemptNumber() == 0
    for image in images:
        time.sleep(0.5 if dawdles else 0.004)
        yield image % 8, 1


def publish(album: tuple[int, int]) -> int:
    # Keeps the application alive until the losing attempts have reported their end.
    time.sleep(1.5)
    return album[1]


sc = SparkContext(appName="thumbnail-render")
albums = sc.range(1600, numSlices=16).mapPartitionsWithIndex(render).reduceByKey(add, 2)
print(albums.map(publish).sum())
sc.stop()
