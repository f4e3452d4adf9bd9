"""Compiling and launching Java against a Spark release."""

import re
import subprocess
from pathlib import Path

from sparklab.releases import spark_home

# Short runs never repay the optimising compiler, which would take a third of their time.
QUICK_START = "-XX:TieredStopAtLevel=1"


def spark_classpath(version: str) -> str:
    return f"{spark_home(version)}/jars/*"


def java_command(version: str, main: str | Path, *arguments: str | Path) -> list[str | Path]:
    """Run a Spark class, or a source file, without the second JVM that `spark-class` starts."""
    options = [QUICK_START, "-XX:+UseSerialGC", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED"]
    return ["java", *options, "-cp", spark_classpath(version), main, *arguments]


def build_jar(source: Path, version: str, folder: Path) -> tuple[Path, str]:
    """Compile one source file into a jar in `folder`; return the jar and its main class."""
    classes = folder / "classes"
    jar = folder / f"{source.stem}.jar"
    strict = ["-Xlint", "-Xlint:-path", "-Werror", "-proc:none", f"-J{QUICK_START}"]
    subprocess.run(
        ["javac", *strict, "-cp", spark_classpath(version), "-d", classes, source], check=True
    )
    subprocess.run(["jar", "--create", "--file", jar, "-C", classes, "."], check=True)
    packages = re.findall(r"^package (.+);", source.read_text(), re.MULTILINE)
    return jar, ".".join([*packages, source.stem])
