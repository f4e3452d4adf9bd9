from collections.abc import Iterable, Iterator

from pyspark import BarrierTaskContext, SparkContext


def train(examples: Iterable[int]) -> Iterator[int]:
    BarrierTaskContext.get().barrier()
    yield sum(examples)


sc = SparkContext(appName="ranker-training")
print(sc.range(8000, numSlices=8).barrier().mapPartitions(train).collect())
sc.stop()
