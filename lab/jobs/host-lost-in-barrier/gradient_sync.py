import time
from collections.abc import Iterable, Iterator

from pyspark import BarrierTaskContext, SparkContext


def fit(shard: Iterable[int]) -> Iterator[int]:
    rows = list(shard)
    for _ in range(20):
        time.sleep(0.5)
        BarrierTaskContext.get().barrier()
    yield sum(rows)


sc = SparkContext(appName="gradient-sync")
print(sc.range(4000, numSlices=4).barrier().mapPartitions(fit).collect())
sc.stop()
