"""Usage: tally.py ROUNDS TASKS [--linger]. Each round is a stage of TASKS tasks, then one of 3."""

import sys
import time

from pyspark.sql import SparkSession

rounds, tasks = int(sys.argv[1]), int(sys.argv[2])
spark = SparkSession.builder.appName("tally").getOrCreate()
spark.conf.set("spark.sql.adaptive.enabled", "false")
for _ in range(rounds):
    numbers = spark.range(0, 10_000, numPartitions=tasks).repartition(3)
    numbers.write.format("noop").mode("overwrite").save()
if "--linger" in sys.argv:
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    print("all events logged")
    time.sleep(600)
spark.stop()
