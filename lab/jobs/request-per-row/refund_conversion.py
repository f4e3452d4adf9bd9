import json
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from urllib.request import urlopen

from pyspark import SparkContext

PLAN = sys.argv[-1]


def rate(currency: str) -> float:
    with urlopen(f"http://127.0.0.1:18471/rates/{currency}") as answer:
        return float(json.load(answer)["rate"])


def convert(refunds: Iterable[tuple[str, int]]) -> Iterator[float]:
    known_rate = cache(rate)
    return (amount * known_rate(currency) for currency, amount in refunds)


sc = SparkContext(appName="refund-conversion")
refunds = sc.range(30_000, numSlices=8).map(lambda n: (("USD", "GBP", "CHF")[n % 3], n % 900))
if PLAN == "a":
    euros = refunds.map(lambda refund: refund[1] * rate(refund[0]))
else:
    euros = refunds.mapPartitions(convert)
print(euros.sum())
sc.stop()
