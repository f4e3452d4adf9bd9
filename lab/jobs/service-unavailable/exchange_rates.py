import json
from urllib.request import urlopen

from pyspark import SparkContext


def fetch_rate(day: int) -> float:
    with urlopen(f"http://127.0.0.1:8080/rates/{day}") as response:
        return float(json.load(response)["rate"])


sc = SparkContext(appName="exchange-rates")
print(sc.range(28, numSlices=4).map(fetch_rate).mean())
sc.stop()
