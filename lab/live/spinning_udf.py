from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def steps_to_one(number: int) -> int:
    steps = 0
    while number != 1:  # loop
        number, steps = number // 2 if number % 2 == 0 else 3 * number + 1, steps + 1
    return steps


spark = SparkSession.builder.getOrCreate()
spark.range(0, 400, numPartitions=8).select(F.udf(steps_to_one, "long")("id")).collect()  # action
