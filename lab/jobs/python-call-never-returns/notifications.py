import queue

from pyspark import SparkContext


def deliver(message: int) -> int:
    receipts: queue.Queue[int] = queue.Queue()
    if message != 777:
        receipts.put(message)
    return receipts.get()


sc = SparkContext(appName="push-notifications")
print(sc.range(1200, numSlices=12).map(deliver).count())
sc.stop()
