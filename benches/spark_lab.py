"""What the benchmarks borrow from `lab/`, which is no installed package."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "lab"))

from sparklab.binary import SPARKWHY  # noqa: E402
from sparklab.cluster import WORKER_MEMORY  # noqa: E402
from sparklab.copies import application_id, original  # noqa: E402
from sparklab.fleet import Server  # noqa: E402
from sparklab.history_server import HistoryServer, history_server  # noqa: E402
from sparklab.job import Job, job_names, load_job, mebibytes  # noqa: E402
from sparklab.releases import cache_folder, python_of, spark_home  # noqa: E402
from sparklab.runner import run_job  # noqa: E402

__all__ = [
    "ROOT",
    "SPARKWHY",
    "WORKER_MEMORY",
    "HistoryServer",
    "Job",
    "Server",
    "application_id",
    "cache_folder",
    "history_server",
    "job_names",
    "load_job",
    "mebibytes",
    "original",
    "python_of",
    "run_job",
    "spark_home",
]
