"""Compile every Java source in the lab with `javac -Xlint -Werror`, against its Spark release."""

import tempfile
import tomllib
from pathlib import Path

from sparklab.java import build_jar
from sparklab.releases import VERSIONS

LAB = Path(__file__).resolve().parent


def main() -> None:
    for source in sorted(LAB.rglob("*.java")):
        label = source.with_name("job.toml")
        version = tomllib.loads(label.read_text())["spark"] if label.exists() else VERSIONS[-1]
        with tempfile.TemporaryDirectory() as folder:
            build_jar(source, version, Path(folder))


if __name__ == "__main__":
    main()
