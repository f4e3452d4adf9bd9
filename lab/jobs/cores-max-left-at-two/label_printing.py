import time

from pyspark import SparkContext


def render(parcel: int) -> int:
    # Stands in for the print server, which takes any number of requests at once.
    time.sleep(0.012)
    return parcel % 7


sc = SparkContext(appName="label-printing")
print(sc.range(3200, numSlices=64).map(render).sum())
sc.stop()
