"""Large text logs, made by repeating the lab's real ones."""

import subprocess
from pathlib import Path

from spark_lab import ROOT
from store import log_path, publishing

BYTES = 500_000_000
# Each of these would start another process's log, which the reader keeps apart.
ANNOUNCEMENTS = (b"Spark Executor Command", b"Starting executor ID")


def repeated_text(name: str, pattern: str) -> Path:
    """Every recorded file that matches `pattern`, over and over."""
    log = log_path(name)
    if not log.exists():
        files = sorted((ROOT / "lab" / "recordings").glob(pattern))
        text = subprocess.run(["zstd", "-dc", *files], stdout=subprocess.PIPE, check=True).stdout
        lines = text.splitlines(keepends=True)
        once = b"".join(line for line in lines if not any(a in line for a in ANNOUNCEMENTS))
        with publishing(log) as draft, draft.open("wb") as sink:
            sink.writelines([once] * (BYTES // len(once) + 1))
    return log
