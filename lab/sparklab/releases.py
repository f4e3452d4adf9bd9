"""Spark releases from PyPI, each installed on first use into its own virtual environment."""

import os
import subprocess
import sys
from pathlib import Path

VERSIONS = ("3.5.10", "4.3.0")


def spark_home(version: str) -> Path:
    """The folder that holds this release's `bin/` and `jars/`."""
    environment = _environment(version)
    home = _find_pyspark(environment)
    if home is None:
        _install(version, environment)
        home = _find_pyspark(environment)
    if home is None:
        raise FileNotFoundError(f"pip left no pyspark package in {environment}")
    return home


def python_of(version: str) -> Path:
    """The interpreter that can import this release's pyspark, pandas and pyarrow."""
    spark_home(version)
    return _environment(version) / "bin" / "python"


def cache_folder() -> Path:
    return Path(os.environ.get("SPARKWHY_CACHE") or Path.home() / ".cache" / "sparkwhy").absolute()


def _environment(version: str) -> Path:
    return cache_folder() / f"spark-{version}"


def _find_pyspark(environment: Path) -> Path | None:
    return next(environment.glob("lib/python*/site-packages/pyspark"), None)


def _install(version: str, environment: Path) -> None:
    print(f"installing Spark {version} into {environment}", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    packages = [f"pyspark=={version}", "pandas", "pyarrow"]
    pip = environment / "bin" / "pip"
    subprocess.run([pip, "install", "--quiet", *packages], check=True, stdout=sys.stderr)
