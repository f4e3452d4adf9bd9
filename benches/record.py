"""Records the benchmark's event logs with real Spark: `python3 benches/record.py [NAME...]`.

Each log is kept twice: as Spark compressed it, a zstd frame for each flush, and decompressed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from spark_lab import python_of, spark_home
from store import log_path, publishing

SPARK_VERSION = "4.3.0"
LEAST_BYTES = {"small": 100_000, "task-heavy": 200_000_000, "plan-heavy": 80_000_000}

SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.log.level": "ERROR",
    "spark.eventLog.enabled": "true",
    "spark.eventLog.rolling.enabled": "false",
    "spark.eventLog.compress": "true",
    "spark.eventLog.compression.codec": "zstd",
    # A full queue drops events without a trace in the log.
    "spark.scheduler.listenerbus.eventqueue.capacity": "200000",
    # Tables this small would otherwise never be shuffled.
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    # A file for each reducer in each map task only makes the recording slow.
    "spark.shuffle.sort.bypassMergeThreshold": "1",
}


def recorded(name: str) -> Path:
    """The plain log of this workload, recorded now if it is missing."""
    plain = log_path(name)
    if not (plain.exists() and compressed_twin(plain).exists()):
        _record(name, plain)
    return plain


def compressed_twin(plain: Path) -> Path:
    return plain.with_name(f"{plain.name}.zstd")


def _record(name: str, plain: Path) -> None:
    print(f"recording {plain}", file=sys.stderr)
    with (
        tempfile.TemporaryDirectory() as scratch,
        publishing(plain) as plain_draft,
        publishing(compressed_twin(plain)) as compressed_draft,
    ):
        shutil.copyfile(_submit(name, Path(scratch)), compressed_draft)
        subprocess.run(["zstd", "-qdf", compressed_draft, "-o", plain_draft], check=True)
        size = plain_draft.stat().st_size
        if size < LEAST_BYTES[name]:
            raise RuntimeError(f"{name} has {size:,} bytes, and needs {LEAST_BYTES[name]:,}")


def _submit(name: str, scratch: Path) -> Path:
    """Runs the workload and returns the event log that Spark wrote."""
    home = spark_home(SPARK_VERSION)
    settings = SETTINGS | {"spark.eventLog.dir": scratch.as_uri()}
    subprocess.run(
        [
            home / "bin" / "spark-submit",
            "--master=local[2]",
            "--driver-memory=3g",
            *(f"--conf={key}={value}" for key, value in settings.items()),
            Path(__file__).resolve().with_name("workloads.py"),
            name,
        ],
        env={
            **os.environ,
            "SPARK_HOME": str(home),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "PYSPARK_PYTHON": str(python_of(SPARK_VERSION)),
        },
        cwd=scratch,
        stdout=sys.stderr,
        check=True,
    )
    [log] = scratch.glob("local-*.zstd")
    return log


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(LEAST_BYTES))
    names = parser.parse_args().names or list(LEAST_BYTES)
    if unknown := set(names) - set(LEAST_BYTES):
        parser.error(f"no workload is named {', '.join(sorted(unknown))}")
    for name in names:
        print(recorded(name))


if __name__ == "__main__":
    main()
