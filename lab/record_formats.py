"""Regenerate `recordings/formats/`: real, scrubbed events in each of Spark's file formats."""

import re
import shutil
import subprocess

from sparklab.java import java_command
from sparklab.job import LAB, RECORDINGS
from sparklab.processes import Launcher
from sparklab.scrub import scrub
from sparklab.tally import start_tally
from sparklab.workspace import workspace

SPARK = "4.3.0"
CODECS = ["lz4", "snappy", "lzf", "zstd"]
FORMATS = RECORDINGS / "formats"


def main() -> None:
    small_log = subprocess.check_output(["zstd", "-dc", RECORDINGS / "healthy-sql/eventlog.zst"])
    with workspace(SPARK) as launcher:
        written = launcher.folder / "formats"
        written.mkdir()
        rewrite(launcher, small_log, CODECS)
        rewrite(launcher, record_long_log(launcher), ["rolling"])
        shutil.rmtree(FORMATS, ignore_errors=True)
        shutil.copytree(written, FORMATS, ignore=shutil.ignore_patterns("*.crc"))


def record_long_log(launcher: Launcher) -> bytes:
    """Long enough to roll over several times at the smallest file size that Spark allows."""
    if start_tally(launcher, SPARK, {}, ["6", "200"]).wait() != 0:
        raise RuntimeError((launcher.folder / "driver.log").read_text())
    log = next(launcher.folder.glob("events/local-*"))
    return scrub(log.read_bytes(), SPARK, launcher.folder)


def rewrite(launcher: Launcher, log: bytes, formats: list[str]) -> None:
    """Scrubbing has to come before compression, or the framing would no longer be Spark's."""
    (launcher.folder / "plain").write_bytes(log)
    application = re.findall(r'"App ID":"([^"]+)"', log.decode())[0]
    program = LAB / "formats" / "RewriteEventLog.java"
    launcher.run(java_command(SPARK, program, "plain", application, "formats", *formats))


if __name__ == "__main__":
    main()
