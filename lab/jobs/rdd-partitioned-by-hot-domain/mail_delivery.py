import sys
import time
from collections.abc import Iterable, Iterator
from itertools import islice

from pyspark import SparkContext

PLAN = sys.argv[-1]


def domain(reader: int) -> str:
    return "mail.example" if reader % 10 < 7 else f"firm{reader % 499}.example"


def send(mails: Iterable[tuple[str, str]]) -> Iterator[int]:
    pending = iter(mails)
    while batch := list(islice(pending, 50)):
        # Stands in for a call to the mail relay.
        time.sleep(0.02)
        yield len(batch)


sc = SparkContext(appName="mail-delivery")
mails = sc.range(60_000, numSlices=8).map(lambda n: (domain(n), f"reader{n}"))
routed = mails.partitionBy(8) if PLAN == "a" else mails.repartition(8)
print(routed.mapPartitions(send).sum())
sc.stop()
