import time

from pyspark import SparkContext


def rebuild(day: int) -> int:
    time.sleep(0.5)
    return day


sc = SparkContext(appName="history-backfill")
print(sc.range(120, numSlices=120).map(rebuild).count())
sc.stop()
