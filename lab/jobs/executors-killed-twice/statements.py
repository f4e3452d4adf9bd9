import time

from pyspark import SparkContext


def mail(account: int) -> None:
    time.sleep(0.02)


sc = SparkContext(appName="monthly-statements")
sc.range(2000, numSlices=4).foreach(mail)
sc.stop()
