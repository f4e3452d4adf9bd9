"""Measures sparkwhy against its speed targets and prints a Markdown table.

Times are medians of whole-process wall times, with the logs in the page cache. Missing logs are
recorded first, which takes some minutes. The binary is $SPARKWHY, or target/release/sparkwhy.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import machine
from baseline import load_timer
from browser import seconds_to_open
from process import Command, interleaved_medians, peak_resident_bytes, wall_seconds
from record import compressed_twin, recorded
from scale import million_tasks, repeated
from spark_lab import SPARKWHY
from store import log_path
from table import print_heading, print_row
from text_logs import repeated_text

LARGE_LOGS = ("task-heavy", "plan-heavy")
TEXT_LOGS = {
    "busy-driver-log": "tiny-rdd-slices/driver.log.zst",
    "busy-executor-log": "tiny-rdd-slices/executor-*.stderr.zst",
    "all-driver-logs": "*/driver.log.zst",
    "all-executor-logs": "*/executor-*.stderr.zst",
    "all-gc-logs": "*/*.gc.zst",
}


@dataclass(frozen=True)
class Target:
    unit: str
    must: float
    aim: float | None = None
    at_least: bool = False

    def verdict(self, value: float) -> str:
        if self.aim is not None and self._reaches(value, self.aim):
            return "aim reached"
        return "reached" if self._reaches(value, self.must) else "**missed**"

    def show(self, bound: float | None) -> str:
        if bound is None:
            return ""
        return f"{'at least' if self.at_least else 'at most'} {bound:g}{self.unit}"

    def _reaches(self, value: float, bound: float) -> bool:
        return value >= bound if self.at_least else value <= bound


@dataclass(frozen=True)
class Row:
    measure: str
    seconds: tuple[float, float] | None
    value: float
    target: Target

    def cells(self) -> list[str]:
        times = [f"{s * 1000:,.1f} ms" for s in self.seconds] if self.seconds else ["", ""]
        target = self.target
        result = f"{self.value:.{2 if self.value < 20 else 1}f}{target.unit}"
        bounds = [target.show(target.must), target.show(target.aim)]
        return [self.measure, *times, result, *bounds, target.verdict(self.value)]


def against_history_server() -> Iterator[Row]:
    logs = [recorded(name) for name in LARGE_LOGS]
    with load_timer(logs) as load_seconds:
        for log in logs:
            ours, theirs = interleaved_medians(
                partial(wall_seconds, _diagnose(log)),
                partial(load_seconds, log),
                warm_ups=6,
                rounds=7,
            )
            measure = f"{_describe(log)}: speed-up over a warm History Server"
            yield Row(measure, (ours, theirs), theirs / ours, Target("x", 20, 40, at_least=True))


def against_zstd() -> Iterator[Row]:
    for name in LARGE_LOGS:
        log = compressed_twin(recorded(name))
        # zstd's own I/O threads can cost more than decompression, so it also runs without them.
        for flags in (["-t"], ["-t", "--no-asyncio"]):
            ours, theirs = _race(_diagnose(log), ["zstd", "-q", *flags, log], rounds=21)
            measure = f"{_describe(log)}: time over `zstd {' '.join(flags)}`"
            yield Row(measure, (ours, theirs), ours / theirs, Target("x", 2, 1.2))


def start_up() -> Iterator[Row]:
    log = recorded("small")
    ours, bare = _race(_diagnose(log), [SPARKWHY, "--version"], rounds=101)
    measure = f"{_describe(log)}: time beyond `sparkwhy --version`"
    yield Row(measure, (ours, bare), (ours - bare) * 1000, Target(" ms", 10))


def memory() -> Iterator[Row]:
    command = _diagnose(million_tasks())
    peak = max(peak_resident_bytes(command) for _ in range(3))
    measure = "1 million tasks on 2,000 executors: peak resident memory"
    yield Row(measure, None, peak / 1e6, Target(" MB", 300, 150))


def linearity() -> Iterator[Row]:
    tenfold, single = repeated(10), repeated(1)
    long, short = _race(_diagnose(tenfold), _diagnose(single), rounds=9)
    measure = f"{_describe(tenfold)}: time over {_describe(single)}"
    yield Row(measure, (long, short), long / short, Target("x", 11))


def text_scan() -> Iterator[Row]:
    for name, pattern in TEXT_LOGS.items():
        log = repeated_text(name, pattern)
        ours, floor = _race(_diagnose(log), ["wc", "-l", log], rounds=7)
        measure = f"{_describe(log)}: one core's speed, beside `wc -l`"
        speed = log.stat().st_size / ours / 1e9
        yield Row(measure, (ours, floor), speed, Target(" GB/s", 1, at_least=True))


def page() -> Iterator[Row]:
    log, file = million_tasks(), log_path("million-tasks.html")
    ours, plain = _race([*_diagnose(log), "--format", "html", "-o", file], _diagnose(log), rounds=3)
    measure = "1 million tasks on 2,000 executors: the HTML report's"
    yield Row(f"{measure} size", (ours, plain), file.stat().st_size / 1e6, Target(" MB", 5))
    yield Row(f"{measure} time to open in Chromium", None, seconds_to_open(file), Target(" s", 2))


MEASURES: dict[str, Callable[[], Iterator[Row]]] = {
    "history-server": against_history_server,
    "zstd": against_zstd,
    "small": start_up,
    "memory": memory,
    "linear": linearity,
    "text": text_scan,
    "page": page,
}


def _diagnose(log: Path) -> Command:
    return [SPARKWHY, "diagnose", log]


def _race(first: Command, second: Command, rounds: int) -> tuple[float, float]:
    return interleaved_medians(
        partial(wall_seconds, first), partial(wall_seconds, second), warm_ups=2, rounds=rounds
    )


def _describe(log: Path) -> str:
    size = log.stat().st_size
    amount = f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
    return f"`{log.name}` ({amount})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", action="extend", nargs="+", choices=MEASURES, help="take just these measures"
    )
    names = parser.parse_args().only or list(MEASURES)
    if not SPARKWHY.is_file():
        sys.exit(f"{SPARKWHY} does not exist: run `cargo build --release`, or set SPARKWHY")

    print(f"Hardware: {machine.hardware()}\n\nVersions: {machine.versions(SPARKWHY)}\n")
    heading = ["measure", "`diagnose`", "against", "result", "must reach", "aim", "verdict"]
    print_heading(heading)
    for name in names:
        for row in MEASURES[name]():
            print_row(row.cells())


if __name__ == "__main__":
    main()
