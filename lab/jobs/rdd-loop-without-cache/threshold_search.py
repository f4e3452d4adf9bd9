import sys
from difflib import SequenceMatcher

from pyspark import RDD, SparkContext

PLAN = sys.argv[-1]


def score(pair: int) -> float:
    return SequenceMatcher(None, f"flat {pair % 977} high st", f"{pair % 89} high street").ratio()


def count_above(values: RDD, limit: float) -> int:
    return int(values.filter(lambda value: value > limit).count())


sc = SparkContext(appName="threshold-search")
scores = sc.range(80_000, numSlices=4).map(score)
if PLAN == "b":
    scores.cache()
low, high = 0.0, 1.0
for _ in range(8):
    middle = (low + high) / 2
    low, high = (middle, high) if count_above(scores, middle) > 5000 else (low, middle)
print(low)
sc.stop()
