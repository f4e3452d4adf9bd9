"""The command line of `run.py`."""

import argparse
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path

from sparklab.job import RECORDINGS, Job, job_names, load_job
from sparklab.recording import save, surprises
from sparklab.releases import VERSIONS
from sparklab.runner import run_job


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    if options.list:
        for job in map(load_job, job_names()):
            print(f"{job.name:36}{job.set:13}{job.spark:8}{job.outcome:11}{job.cause or '-'}")
        return 0
    if not options.jobs:
        parser.error("name at least one job; --list shows them")
    try:
        jobs = [_configured(name, options) for name in options.jobs]
    except ValueError as problem:
        parser.error(str(problem))
    # Unwind as on Ctrl-C, so that the cluster is stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    as_labelled = [_run_and_save(job, options) for job in jobs]
    return 0 if all(as_labelled) else 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="Run lab jobs on a real Spark cluster.")
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="a folder name under lab/jobs")
    parser.add_argument("--list", action="store_true", help="list the jobs and their labels")
    parser.add_argument("--spark", choices=VERSIONS, help="instead of the job's own version")
    parser.add_argument("--fixed", action="store_true", help="apply the job's [fixed] table")
    parser.add_argument("--record", action="store_true", help="replace the job's recording")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write plain logs to DIR/JOB")
    return parser


def _configured(name: str, options: argparse.Namespace) -> Job:
    if name not in job_names():
        raise ValueError(f"no job named {name}; --list shows them")
    job = load_job(name)
    job = replace(job, spark=options.spark or job.spark)
    return job.cured() if options.fixed else job


def _run_and_save(job: Job, options: argparse.Namespace) -> bool:
    started = time.monotonic()
    run = run_job(job)
    print(f"{job.name}: exit status {run.exit_status} after {time.monotonic() - started:.0f} s")
    problems = surprises(job, run)
    for problem in problems:
        print(f"{job.name}: not as labelled: {problem}", file=sys.stderr)
    if options.out:
        save(run, options.out / job.name, compress=False)
    if options.record and not problems:
        recordings = RECORDINGS / "fixed" if options.fixed else RECORDINGS
        save(run, recordings / job.name, compress=True)
    return not problems
