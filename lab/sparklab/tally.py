"""A local-mode job of known shape, for checking event log formats."""

import shutil

from sparklab.job import LAB
from sparklab.processes import Child, Launcher
from sparklab.submit import spark_submit


def start_tally(
    launcher: Launcher, version: str, conf: dict[str, str], arguments: list[str]
) -> Child:
    """Its event log goes to `events/` and its output to `driver.log`, in the launcher's folder."""
    script = shutil.copy(LAB / "formats" / "tally.py", launcher.folder)
    submit = spark_submit(version, "local[2]", conf, launcher.folder)
    return launcher.start([*submit, script, *arguments], launcher.folder / "driver.log")
