"""The sparkwhy under test."""

import os
from pathlib import Path

from sparklab.job import LAB

SPARKWHY = Path(os.environ.get("SPARKWHY") or LAB.parent / "target/release/sparkwhy").absolute()
SERVER = SPARKWHY.with_name("sparkwhy-server")
