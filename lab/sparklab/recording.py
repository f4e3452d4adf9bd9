"""Checking a run against its job's labels, and storing it."""

import re
import subprocess
from pathlib import Path

from sparklab.job import Job
from sparklab.runner import JOB_SECONDS, Run

LOG_PATTERNS = ("eventlog*", "driver.*", "executor-*")


def surprises(job: Job, run: Run) -> list[str]:
    """How the run differs from what the job's labels promise."""
    if run.exit_status is None:
        return [f"still running after {JOB_SECONDS} s"]
    found = []
    if (run.exit_status == 0) != (job.outcome == "succeeded"):
        found.append(f"exit status {run.exit_status}, but it should have {job.outcome}")
    for pattern in job.expect:
        if not any(re.search(pattern.encode(), log) for log in run.logs.values()):
            found.append(f"no log matches {pattern!r}")
    return found


def save(run: Run, folder: Path, *, compress: bool) -> None:
    """Replace whatever logs `folder` holds from an earlier run."""
    folder.mkdir(parents=True, exist_ok=True)
    for pattern in LOG_PATTERNS:
        for stale in folder.glob(pattern):
            stale.unlink()
    for name, log in run.logs.items():
        if compress:
            subprocess.run(["zstd", "-19", "-qo", folder / f"{name}.zst"], input=log, check=True)
        else:
            (folder / name).write_bytes(log)
    status = "" if run.exit_status is None else f"exit_status = {run.exit_status}\n"
    (folder / "run.toml").write_text(f'spark = "{run.spark}"\n{status}')
