"""What one Spark release from PyPI knows of its settings, kept in the cache once it is read."""

import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from sparklab.java import QUICK_START
from sparklab.job import LAB
from sparklab.releases import cache_folder

DUMPER = LAB / "catalogue" / "DumpSettings.java"
OPENED = ("java.lang", "java.nio", "java.util", "sun.nio.ch")
# In a class file, a string is a tag, two bytes of length and its text.
CONSTANT = re.compile(rb"\x01\x00(.)(spark\.[\w.-]+)", re.DOTALL)
IN_PYTHON = re.compile(r"""["'](spark\.[a-z][\w.-]+)["']""")


def dump_of(version: str) -> Any:
    kept = cache_folder() / "settings" / f"{version}.json"
    if not kept.exists():
        print(f"reading the settings of Spark {version}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            dump = _dump(_download(version, Path(folder)), Path(folder))
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(dump))
    return json.loads(kept.read_text())


def _download(version: str, folder: Path) -> Path:
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-cache-dir"]
    # pip runs setup.py, which before 3.1 calls a function that pypandoc has since dropped.
    (folder / "constraints").write_text("pypandoc<1.8")
    environment = os.environ | {"PIP_CONSTRAINT": str(folder / "constraints")}
    subprocess.run(
        [*pip, "--dest", str(folder), f"pyspark=={version}"], env=environment, check=True
    )
    with tarfile.open(next(folder.glob("pyspark-*.tar.gz")), "r|gz") as archive:
        archive.extractall(folder, filter="data")
    return folder / f"pyspark-{version}"


def _dump(release: Path, folder: Path) -> Any:
    jars = release / "deps" / "jars"
    definers, strings = [], set()
    for name, code in _classes(jars):
        if name.endswith("$") and re.search(rb"ConfigBuilder|buildConf|buildStaticConf", code):
            definers.append(name)
        # SparkConf names keys that nothing reads, in order to warn of them.
        if not re.search(r"\.(SparkConf|SQLConf)\$", name):
            found = CONSTANT.findall(code)
            strings |= {text[: size[0]].decode() for size, text in found if len(text) >= size[0]}
    for source in (release / "pyspark").rglob("*.py"):
        if "tests" not in source.parts:
            strings |= set(IN_PYTHON.findall(source.read_text()))

    (folder / "classes").write_text("\n".join(definers))
    opens = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED]
    command = ["java", QUICK_START, *opens, "-cp", f"{jars}/*", str(DUMPER), "classes", "dump.json"]
    subprocess.run(
        command, cwd=folder, env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"}, check=True
    )
    dump = json.loads((folder / "dump.json").read_text())
    return dump | {"strings": sorted(strings), "hadoop": _hadoop_defaults(jars)}


def _classes(jars: Path) -> Iterator[tuple[str, bytes]]:
    for jar in sorted(jars.glob("spark-*.jar")):
        with zipfile.ZipFile(jar) as archive:
            for name in archive.namelist():
                if name.startswith("org/apache/spark/") and name.endswith(".class"):
                    yield name.removesuffix(".class").replace("/", "."), archive.read(name)


def _hadoop_defaults(jars: Path) -> dict[str, str]:
    jar = next(iter([*jars.glob("hadoop-client-api-*.jar"), *jars.glob("hadoop-common-*.jar")]))
    with zipfile.ZipFile(jar) as archive:
        properties = ElementTree.fromstring(archive.read("core-default.xml"))
    return {
        entry.findtext("name", "").strip(): entry.findtext("value", "").strip()
        for entry in properties.iter("property")
    }
