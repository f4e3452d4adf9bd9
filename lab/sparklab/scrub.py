"""Replaces the recording machine's paths and names in a log, and nothing else."""

import getpass
import platform
import re
import sys
from pathlib import Path

from sparklab.job import LAB
from sparklab.releases import python_of, spark_home
from sparklab.workspace import USER


def scrub(log: bytes, version: str, run_folder: Path) -> bytes:
    # A path comes before any that contains it.
    literals = {
        run_folder: "/srv/jobs",
        spark_home(version): "/opt/spark",
        python_of(version).parent.parent: "/opt/venv",
        sys.base_prefix: "/opt/python",
        LAB.parent: "/srv/source",
        platform.release(): "6.1.0",
    }
    for original, neutral in literals.items():
        log = log.replace(str(original).encode(), neutral.encode())
    # Short names are also ordinary words, so each is replaced only where logs put such names.
    host, user = re.escape(platform.node()), re.escape(getpass.getuser())
    patterns = {
        # A plan cuts a long list of paths short, at any character.
        rf"{re.escape(str(run_folder.parent))}/sparklab[\w-]*(?=\.\.\.)": "/srv/jobs",
        rf"{re.escape(str(Path.home()))}\b": f"/home/{USER}",
        rf'(?<=[\d"]@){host}\b|(?<![\w/.-]){host}(?=/\d)': "node",
        rf"(?:(?<=hsperfdata_)|(?<=user=)|(?<=owner=)|(?<=user\.name=)){user}\b": USER,
    }
    for pattern, neutral in patterns.items():
        log = re.sub(pattern.encode(), neutral.encode(), log)
    return log
