"""The Spark applications whose event logs are benchmarked. `record.py` submits this file."""

import sys
from collections.abc import Callable
from importlib import import_module

RunSql = Callable[[str], object]


def task_heavy(run: RunSql) -> None:
    """Shuffled joins and aggregations over many partitions: tens of thousands of tasks."""
    run("SET spark.sql.shuffle.partitions=250")
    run("SET spark.sql.adaptive.coalescePartitions.enabled=false")
    for day in range(56):
        run(f"""
            WITH orders AS (
                SELECT id % 20000 AS customer, (id * 7919 + {day}) % 500 AS amount
                FROM range(0, 100000, 1, 60)
            ), customers AS (
                SELECT id AS customer, concat('region-', id % 8) AS region
                FROM range(0, 20000, 1, 40)
            )
            SELECT region, count(*), sum(amount), max(amount)
            FROM orders JOIN customers USING (customer)
            WHERE amount > {day}
            GROUP BY region
        """)


def plan_heavy(run: RunSql) -> None:
    """Star joins that adaptive execution plans anew after each of their many shuffles."""
    run("SET spark.sql.shuffle.partitions=4")
    dimensions = range(10)
    keys = ", ".join(f"id % {100 + n} AS key{n}" for n in dimensions)
    joins = " ".join(
        f"""JOIN (SELECT id % {100 + n} AS key{n}, sum(id) AS weight{n}
                  FROM range(0, 1000, 1, 4) GROUP BY 1) USING (key{n})"""
        for n in dimensions
    )
    totals = ", ".join(f"sum(weight{n})" for n in dimensions)
    for day in range(30):
        run(f"""
            SELECT key0 % 7, {totals}
            FROM (SELECT {keys} FROM range(0, {5000 + day}, 1, 4)) {joins}
            GROUP BY 1
        """)


def small(run: RunSql) -> None:
    """One stage of two tasks. The settings and class path alone fill 100 kB of the log."""
    run("SELECT id FROM range(0, 100000, 1, 2) WHERE id % 1000 = 0")


WORKLOADS = {"task-heavy": task_heavy, "plan-heavy": plan_heavy, "small": small}


def main() -> None:
    name = sys.argv[1]
    # Only Spark's own interpreter has pyspark, so the type checker must not look for it.
    builder = import_module("pyspark.sql").SparkSession.builder
    with builder.appName(name).getOrCreate() as spark:
        WORKLOADS[name](lambda statement: spark.sql(statement).collect())


if __name__ == "__main__":
    main()
