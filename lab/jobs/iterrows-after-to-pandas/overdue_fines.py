import sys
from collections import Counter

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PLAN = sys.argv[-1]

spark = SparkSession.builder.appName("overdue-fines").getOrCreate()

loans = spark.range(0, 700_000, numPartitions=4).selectExpr(
    "id % 45 AS branch", "pmod(hash(id), 60) AS days_out", "14 + 7 * (id % 3) AS days_allowed"
)
if PLAN == "a":
    totals: Counter[int] = Counter()
    for _, loan in loans.toPandas().iterrows():
        late = max(loan["days_out"] - loan["days_allowed"], 0)
        totals[int(loan["branch"])] += int(min(late * 20, 500))
    fines = spark.createDataFrame(list(totals.items()), "branch long, cents long")
else:
    fine = F.expr("least(greatest(days_out - days_allowed, 0) * 20, 500)")
    fines = loans.groupBy("branch").agg(F.sum(fine).alias("cents"))
fines.write.parquet("out/fines")
spark.stop()
