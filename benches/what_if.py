"""Checks the what-if curve against real reruns, and prints a Markdown table.

Each lab job runs on one executor core and on two, and each run's report predicts the other. The
binary is $SPARKWHY, or target/release/sparkwhy.
"""

import argparse
import json
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from process import output_of
from spark_lab import SPARKWHY, load_job, run_job
from table import print_heading, print_row

JOBS = [
    "healthy-broadcast-join",
    "healthy-iterations-on-cache",
    "healthy-pandas-udf",
    "healthy-partitioned-write",
    "healthy-threaded-loads",
    "null-keys-left-join",
]


def report_on(name: str, cores: int) -> Any:
    job = load_job(name)
    conf = job.conf | {"spark.cores.max": str(cores), "spark.executor.cores": "1"}
    run = run_job(replace(job, worker_cores=1, conf=conf))
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "eventlog")
        log.write_bytes(run.logs["eventlog"])
        return json.loads(output_of([SPARKWHY, log, "--format", "json"]))


def predicted_ms(report: Any, slots: int) -> int | None:
    curve = report["account"]["what_if"]
    return next((point["duration_ms"] for point in curve if point["slots"] == slots), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", default=JOBS, help="a lab job")
    names = parser.parse_args().jobs
    print_heading(["job", "cores", "real", "predicted from the other run", "error"])
    errors = []
    for name in names:
        reports = {cores: report_on(name, cores) for cores in (1, 2)}
        for cores, other in ((1, 2), (2, 1)):
            real = reports[cores]["application"]["duration_ms"]
            cells = ["withheld", ""]
            if predicted := predicted_ms(reports[other], cores):
                errors.append(predicted / real - 1)
                cells = [f"{predicted / 1000:.1f} s", f"{errors[-1]:+.0%}"]
            print_row([name, str(cores), f"{real / 1000:.1f} s", *cells])
    print(f"\nMedian error: {statistics.median(map(abs, errors)):.0%}")


if __name__ == "__main__":
    main()
