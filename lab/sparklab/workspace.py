"""The temporary folder and the bare environment in which Spark runs."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sparklab.processes import Launcher
from sparklab.releases import python_of, spark_home

USER = "etl"


@contextlib.contextmanager
def workspace(version: str, time_zone: str = "UTC") -> Iterator[Launcher]:
    """On leaving, every process that was started is ended and the folder is removed."""
    with tempfile.TemporaryDirectory(prefix="sparklab-") as temporary:
        folder = Path(temporary).resolve()
        for name in ("conf", "events", "scratch"):
            (folder / name).mkdir()
        launcher = Launcher(folder, _environment(version, time_zone, folder))
        with contextlib.closing(launcher):
            yield launcher


def _environment(version: str, time_zone: str, folder: Path) -> dict[str, str]:
    """Nothing but PATH is inherited, so that no proxy or credential reaches a job or its logs."""
    home = spark_home(version)
    scala_library = next(home.glob("jars/scala-library-*.jar"))
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "TZ": time_zone,
        "SPARK_USER": USER,
        "HADOOP_USER_NAME": USER,
        "SPARK_HOME": str(home),
        "SPARK_CONF_DIR": str(folder / "conf"),
        "SPARK_SCALA_VERSION": scala_library.stem.split("-")[-1].rpartition(".")[0],
        "SPARK_LOCAL_DIRS": str(folder / "driver-scratch"),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "PYSPARK_PYTHON": str(python_of(version)),
        "PYTHONUNBUFFERED": "1",
    }
