from collections.abc import Iterable, Iterator

from pyspark import SparkContext


def classify(reviews: Iterable[int]) -> Iterator[int]:
    weights = bytearray(400 << 20)
    return (weights[review] for review in reviews)


sc = SparkContext(appName="review-sentiment")
print(sc.range(10_000, numSlices=4).mapPartitions(classify).sum())
sc.stop()
