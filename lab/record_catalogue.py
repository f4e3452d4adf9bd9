"""Regenerates the catalogue of Spark's settings from the last release of each line on PyPI."""

import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from itertools import groupby
from typing import Any

from sparklab.job import LAB
from sparklab.settings_dump import dump_of

RELEASES = [
    "2.4.8",
    "3.0.3",
    "3.1.3",
    "3.2.4",
    "3.3.4",
    "3.4.4",
    "3.5.10",
    "4.0.5",
    "4.1.4",
    "4.2.1",
    "4.3.0",
]
CATALOGUE = LAB.parent / "crates" / "settings" / "catalogue.tsv"
KEY = re.compile(r"spark(\.[A-Za-z_][\w-]*)+")
# Paths and patterns are left out, since they can depend on the machine.
PLAIN_DEFAULT = re.compile(r"[\w.,+-]{1,80}")
BYTE_UNITS = {1: "b", 1 << 10: "k", 1 << 20: "m"}
TIME_UNITS = {1: "ms", 1000: "s", 60_000: "min", 3_600_000: "h"}
# TransportConf composes these for each of its modules, so no scan finds them.
TRANSPORT = {
    "io.backLog": "int",
    "io.clientThreads": "int",
    "io.connectionCreationTimeout": "time:s",
    "io.connectionTimeout": "time:s",
    "io.enableTcpKeepAlive": "bool",
    "io.lazyFD": "bool",
    "io.maxRetries": "int",
    "io.mode": "text",
    "io.numConnectionsPerPeer": "int",
    "io.preferDirectBufs": "bool",
    "io.receiveBuffer": "int",
    "io.retryWait": "time:s",
    "io.sendBuffer": "int",
    "io.serverThreads": "int",
    "sasl.timeout": "time:s",
}


@dataclass(frozen=True)
class Facts:
    kind: str = "text"
    range: str = ""
    default: str = ""
    status: str = ""


def kind_of(probes: Any) -> str:
    taken = {probe: result for probe, result in probes.items() if "type" in result}
    kind = next((result["type"] for result in taken.values()), "String")
    if "probe" not in taken and (choices := _choices(probes["probe"]["refusal"])):
        return f"choice:{choices}"
    spelled = taken.get("1000", taken.get("1", {})).get("spelled", "")
    bare = 1000 if "1000" in taken else 1
    if kind == "Long" and (match := re.fullmatch(r"(\d+)(b|ms)", spelled)):
        each = int(match[1]) // bare
        if match[2] == "ms":
            return f"time:{TIME_UNITS.get(each, 'us' if int(match[1]) else 'ns')}"
        return f"{'iec-bytes' if '1Gi' in taken else 'bytes'}:{BYTE_UNITS[each]}"
    if kind == "Long" and not all(re.fullmatch(r"-?\d+", r["spelled"]) for r in taken.values()):
        return "text"
    return {"Boolean": "bool", "Integer": "int", "Long": "long", "Double": "double"}.get(
        kind, "text"
    )


def _choices(refusal: str) -> str:
    listed = re.search(r"should be one of '?([\w, -]+?)'?(, but was|\.)", refusal)
    return "|".join(sorted(listed[1].split(", "))) if listed else ""


def range_of(kind: str, probes: Any) -> str:
    def takes(probe: str) -> bool:
        return "type" in probes[probe]

    if kind in ("text", "bool") or kind.startswith("choice") or takes("-1"):
        return ""
    if kind == "double" and takes("0.5") and not takes("1.5"):
        return "0..1"
    return ">=0" if takes("0") else ">0"


def default_of(entry: Any) -> str:
    text: str = entry["defaultValueString"] or ""
    if fallback := re.fullmatch(r"<value of (.+)>", text):
        return f"={fallback[1]}"
    is_fixed = "Function" not in entry["class"] and PLAIN_DEFAULT.fullmatch(text)
    return text if is_fixed else ""


def typed_entries(dump: Any) -> dict[str, Facts]:
    typed = {}
    for entry in dump["entries"]:
        kind = kind_of(entry["probes"])
        status = "" if entry["isPublic"] else "internal"
        typed[entry["key"]] = Facts(
            kind, range_of(kind, entry["probes"]), default_of(entry), status
        )
    return typed


def facts_of(dump: Any, later: dict[str, Facts]) -> dict[str, Facts]:
    """`later` types the keys that this release still reads as plain strings."""
    facts = {
        key: replace(later.get(key, Facts()), range="", status="") for key in dump["strings"]
    } | typed_entries(dump)
    for module in ("files", "rpc", "shuffle"):
        for name, kind in TRANSPORT.items():
            facts.setdefault(f"spark.{module}.{name}", Facts(kind))
    for name, default in dump["hadoop"].items():
        if name.startswith("fs.s3a.") and PLAIN_DEFAULT.fullmatch(default):
            facts[f"spark.hadoop.{name}"] = Facts(default=default)

    aliases = {old: entry["key"] for entry in dump["entries"] for old in entry["alternatives"]}
    for old, new in aliases.items():
        facts.setdefault(old, replace(facts[new], default="", status=f"alias:{new}"))
    for old, new in dump["renamed"].items():
        facts[old] = Facts(status=f"deprecated:{new}")
    for key, (note,) in (dump["deprecated"] | dump["core_deprecated"]).items():
        others = [found[0] for found in KEY.finditer(note) if found[0] in facts and found[0] != key]
        status = ":".join(["deprecated", *others[:1]])
        facts[key] = (
            replace(facts[key], status=status)
            if key in facts
            else Facts(status=status.replace("deprecated", "unused"))
        )
    for key, (_, default) in dump["removed"].items():
        facts[key] = Facts(
            default=default if PLAIN_DEFAULT.fullmatch(default) else "", status="removed"
        )
    return {key: value for key, value in facts.items() if KEY.fullmatch(key)}


def line_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def rows() -> Iterator[list[str]]:
    by_line: dict[str, dict[str, Facts]] = {}
    later: dict[str, Facts] = {}
    declared: dict[str, str] = {}
    for release in reversed(RELEASES):
        dump = dump_of(release)
        later = by_line[line_of(release)] = facts_of(dump, later)
        declared |= {e["key"]: line_of(e["version"]) for e in dump["entries"] if e["version"]}
    lines = [line_of(release) for release in RELEASES]
    for key in sorted({key for facts in by_line.values() for key in facts}):
        for facts, group in groupby(
            [(line, by_line[line].get(key)) for line in lines], lambda p: p[1]
        ):
            span = [line for line, _ in group]
            # Before the oldest release read, only what later ones declare is known.
            first = min(declared.get(key, "1.0"), span[0]) if span[0] == lines[0] else span[0]
            if facts:
                yield [key, first, "" if span[-1] == lines[-1] else span[-1], *astuple(facts)]


def main() -> None:
    heading = f"# Generated by lab/record_catalogue.py from Spark {' '.join(RELEASES)}\n"
    heading += "# key\tfirst\tlast\tkind\trange\tdefault\tstatus\n"
    CATALOGUE.write_text(heading + "".join("\t".join(row).rstrip() + "\n" for row in rows()))


if __name__ == "__main__":
    main()
