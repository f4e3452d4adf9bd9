"""The jobs that `gate.py` reruns. Arguments: the job's name, then `knob=value` for a regression."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib import import_module
from operator import add
from typing import Any

Knobs = Mapping[str, float]


def store_revenue(spark: Any, knobs: Knobs) -> None:
    """A broadcast join, and an aggregation over many groups."""
    digest = "string(id)"
    for _ in range(int(knobs.get("digests", 0))):
        digest = f"sha2({digest}, 256)"
    spark.sql(f"""
        WITH sales AS (
            SELECT pmod(xxhash64(id), 3000) AS store, id % 40 AS week, crc32({digest}) AS cents
            FROM range(0, {int(16e6 * knobs.get("data", 1))}, 1, 8)
        ), stores AS (
            SELECT id AS store, concat('town-', id % 900) AS town FROM range(0, 3000, 1, 1)
        )
        SELECT town, week, sum(cents) FROM sales JOIN stores USING (store) GROUP BY town, week
    """).write.format("noop").mode("overwrite").save()


def visit_lookup(spark: Any, knobs: Knobs) -> None:
    """Python over an RDD, whose tasks mostly wait for a store."""
    pause, failing = 0.05 * knobs.get("latency", 1), knobs.get("failing", 0)

    def look_up(visits: Iterable[int]) -> Iterator[tuple[int, int]]:
        for visit in visits:
            if visit % 1000 == 0:
                time.sleep(pause)
            yield visit % 50_000, 1
        if failing and import_module("pyspark").TaskContext.get().attemptNumber() == 0:
            raise ConnectionError("the store hung up")

    visits = spark.sparkContext.range(int(400_000 * knobs.get("data", 1)), numSlices=16)
    visits.mapPartitions(look_up).reduceByKey(add, 4).count()


def meter_ranking(spark: Any, knobs: Knobs) -> None:
    """A window over a shuffle, written to Parquet."""
    spark.sql(f"""
        SELECT meter, sum(usage) OVER (PARTITION BY meter ORDER BY at) AS total,
               sha2(sha2(string(rank() OVER (PARTITION BY meter ORDER BY at) + at), 512), 256)
                   AS seal
        FROM (
            SELECT if(id % 100 < {knobs.get("hot", 0)}, 0, pmod(xxhash64(id), 5000)) AS meter,
                   id AS at, id % 97 AS usage
            FROM range(0, {int(2e6 * knobs.get("data", 1))}, 1, 4)
        )
    """).write.parquet("out/ranking")


JOBS: dict[str, Callable[[Any, Knobs], None]] = {
    "store-revenue": store_revenue,
    "visit-lookup": visit_lookup,
    "meter-ranking": meter_ranking,
}


def main() -> None:
    name, *pairs = sys.argv[1:]
    knobs = {pair.split("=")[0]: float(pair.split("=")[1]) for pair in pairs}
    # Only Spark's own interpreter has pyspark, so the type checker must not look for it.
    with import_module("pyspark.sql").SparkSession.builder.appName(name).getOrCreate() as spark:
        JOBS[name](spark, knobs)


if __name__ == "__main__":
    main()
