"""Proves the release gate on real reruns, and prints Markdown tables.

Each job runs three times for its baseline, ten more times unchanged, and once with each planted
regression. Logs are kept, so a second call only judges them again; delete the folder to rerun.
"""

import argparse
import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from process import output_of
from spark_lab import SPARKWHY, Job, cache_folder, run_job
from table import print_heading, print_row

BASELINE_RUNS = 3
RERUNS = 10
LEAST_REGRESSION = 0.3
SOURCE = str(Path(__file__).resolve().parent / "gate_jobs.py")
RELEASES = {"store-revenue": "3.5.10", "visit-lookup": "4.3.0", "meter-ranking": "4.3.0"}


@dataclass(frozen=True)
class Regression:
    job: str
    name: str
    factor: str
    """What `compare` should put it down to."""
    knob: str = ""
    conf: dict[str, str] = field(default_factory=dict)


NO_BROADCAST = {"spark.sql.autoBroadcastJoinThreshold": "-1"}
TINY_TASKS = {"spark.sql.shuffle.partitions": "1500", "spark.sql.adaptive.enabled": "false"}
STRONG_CODEC = {
    "spark.sql.parquet.compression.codec": "zstd",
    "spark.hadoop.parquet.compression.codec.zstd.level": "12",
}
REGRESSIONS = [
    Regression("store-revenue", "more-data", "data", "data=2.5"),
    Regression("store-revenue", "broadcast-lost", "plan", conf=NO_BROADCAST),
    Regression("store-revenue", "costlier-expression", "plan", "digests=1"),
    Regression("store-revenue", "tiny-tasks", "settings", conf=TINY_TASKS),
    Regression("visit-lookup", "half-the-executors", "executors", conf={"spark.cores.max": "2"}),
    Regression("visit-lookup", "slower-store", "environment", "latency=2"),
    Regression("visit-lookup", "failing-tasks", "environment", "failing=1"),
    Regression("visit-lookup", "more-data", "data", "data=2"),
    Regression("meter-ranking", "hot-key", "data", "hot=95"),
    Regression("meter-ranking", "stronger-codec", "settings", conf=STRONG_CODEC),
    Regression("meter-ranking", "more-data", "data", "data=2"),
]


def recorded(folder: Path, name: str, label: str, regression: Regression | None = None) -> Path:
    log = folder / name / label
    if not log.exists():
        job = Job(name, "", "", RELEASES[name], SOURCE, "succeeded", args=[name])
        if regression:
            job = replace(job, args=[name, *regression.knob.split()], conf=regression.conf)
        run = run_job(job)
        if run.exit_status != 0:
            raise RuntimeError(f"{name} failed:\n{run.logs['driver.log'][-3000:].decode()}")
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_bytes(run.logs["eventlog"])
    return log


def baseline_of(runs: list[Path]) -> Path:
    file = runs[0].with_suffix(".toml")
    output_of([SPARKWHY, "baseline", *runs, "-o", file])
    return file


def judged(run: Path, baseline: Path) -> Any:
    command = [str(SPARKWHY), "gate", str(run), "--baseline", str(baseline), "--format", "json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)


def slowdown(judgement: Any) -> float:
    comparison = judgement["comparison"]
    return float(comparison["difference_ms"] / comparison["before"]["duration_ms"])


def tripped(judgements: Iterable[Any]) -> str:
    checks = (check for judgement in judgements for check in judgement["checks"])
    return ", ".join(check["name"] for check in checks if check["status"] == "tripped")


def other_baselines(runs: list[Path], planted: list[Path]) -> list[tuple[bool, Any]]:
    """Every three runs in a row as the baseline of all others, with whether each was planted."""
    results = []
    for first in range(len(runs)):
        turned = runs[first:] + runs[:first]
        baseline = baseline_of(turned[:BASELINE_RUNS])
        results += [(False, judged(run, baseline)) for run in turned[BASELINE_RUNS:]]
        results += [(True, judged(run, baseline)) for run in planted]
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=Path, default=cache_folder() / "reruns", metavar="DIR")
    folder = parser.parse_args().logs
    labels = [f"run-{number:02}" for number in range(BASELINE_RUNS + RERUNS)]
    rows, others = [], []
    print_heading(["job", "usual time", "reruns lay within", "tripped", "by"])
    for name in RELEASES:
        runs = [recorded(folder, name, label) for label in labels]
        baseline = baseline_of(runs[:BASELINE_RUNS])
        reruns = [judged(run, baseline) for run in runs[BASELINE_RUNS:]]
        usual = reruns[0]["comparison"]["before"]["duration_ms"] / 1000
        spread = f"{min(map(slowdown, reruns)):+.0%} to {max(map(slowdown, reruns)):+.0%}"
        trips = f"{sum(not rerun['passed'] for rerun in reruns)} of {RERUNS}"
        print_row([name, f"{usual:.1f} s", spread, trips, tripped(reruns)])
        own = [one for one in REGRESSIONS if one.job == name]
        planted = [recorded(folder, name, one.name, one) for one in own]
        rows += [(one, judged(log, baseline)) for one, log in zip(own, planted, strict=True)]
        others += other_baselines(runs, planted)
    print()
    print_heading(["job", "planted", "run time", "tripped by", "put down to", "expected"])
    for one, judgement in rows:
        factor = judgement["comparison"]["attribution"][0]["factor"]
        checks = tripped([judgement]) or "**nothing**"
        print_row([one.job, one.name, f"{slowdown(judgement):+.0%}", checks, factor, one.factor])
    unchanged = [one["passed"] for is_planted, one in others if not is_planted]
    large = [
        o["passed"] for is_planted, o in others if is_planted and slowdown(o) >= LEAST_REGRESSION
    ]
    print(f"\nOver all baselines, {unchanged.count(False)} of {len(unchanged)} reruns tripped,")
    print(f"and {large.count(False)} of {len(large)} regressions of 30% or more.")


if __name__ == "__main__":
    main()
