import sys
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import combinations

from pyspark import SparkContext

PLAN = sys.argv[-1]

Donor = tuple[int, str, int, str]


def donor(n: int) -> Donor:
    born = date(1970, 1, 1) if n % 2 else date(1940, 1, 1) + timedelta(n * 7919 % 20_011)
    return n, born.isoformat(), n * 31 % 997, f"name-{n * n % 89}"


def duplicates(block: Iterable[Donor]) -> Iterator[tuple[int, int]]:
    for first, second in combinations(block, 2):
        if first[2] == second[2] and first[3] == second[3]:
            yield first[0], second[0]


sc = SparkContext(appName="donor-duplicates")
donors = sc.range(56_000, numSlices=8).map(donor)
blocks = donors.groupBy((lambda d: d[1]) if PLAN == "a" else (lambda d: (d[1], d[2])), 12)
blocks.values().flatMap(duplicates).saveAsTextFile("out/pairs")
sc.stop()
