import shlex
import sys

from pyspark import SparkContext

CONVERTER = """
import sys, time
sheets = []
for _ in range(14):
    sheets.append(b"w" * (25 << 20))
    time.sleep(0.25)
for line in sys.stdin:
    print(line.strip().replace(".dwg", ".png"))
"""

sc = SparkContext(appName="drawing-previews")
drawings = sc.parallelize([f"plan-{number}.dwg" for number in range(80)], 8)
command = shlex.join([sys.executable, "-c", CONVERTER])
drawings.pipe(command, checkCode=True).saveAsTextFile("out/previews")
sc.stop()
