"""The hardware and the versions that a benchmark's figures belong to."""

import os
import platform
import re
import shutil
from pathlib import Path

from process import output_of
from record import SPARK_VERSION


def hardware() -> str:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    system = f"{platform.system()} {platform.machine()}"
    return f"{_processor()}, {cores} cores, {memory / 2**30:.0f} GiB, {system}"


def versions(sparkwhy: Path) -> str:
    found = [output_of([sparkwhy, "--version"]), f"Spark {SPARK_VERSION}"]
    found.append(f"zstd {output_of(['zstd', '-qV'])}")
    java_home = os.environ.get("JAVA_HOME")
    if java := shutil.which(Path(java_home, "bin", "java") if java_home else "java"):
        found.append(output_of([java, "--version"]).splitlines()[0])
    return ", ".join(found)


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return model[1] if model else platform.processor() or "unknown processor"
