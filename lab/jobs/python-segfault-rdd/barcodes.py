import ctypes

from pyspark import SparkContext


def read_label(parcel: int) -> bytes:
    label = ctypes.create_string_buffer(b"P%d" % parcel)
    return ctypes.string_at(0 if parcel == 7001 else label)


sc = SparkContext(appName="barcode-scan")
print(sc.range(10_000, numSlices=4).map(read_label).count())
sc.stop()
