"""Scales the recorded task-heavy log up: `python3 benches/scale.py`.

The result is one application that runs the recorded queries again and again, with fresh ids and
later times, and with its tasks dealt out over a cluster.
"""

import math
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import add
from pathlib import Path
from typing import BinaryIO

from record import recorded
from store import log_path, publishing

EXECUTORS_PER_HOST = 4
EXECUTORS_IN_PLAIN_LOGS = 100

_LIST = rb"\[[\d,]*\]"
# Each series of numbers that must move on in every repetition: what precedes one, and its shape.
# A list may hold several.
SERIES = {
    "accumulator": (rb'(?:ID|accumulatorId)":', rb"\d+"),
    "driver_updates": (rb'accumUpdates":', rb"[\[\]\d,]+"),
    "task": (rb'Task ID":', rb"\d+"),
    "job": (rb'Job ID":', rb"\d+"),
    "rdd": (rb'(?:RDD ID|Parent IDs)":', rb"\d+(?=,\"Name)|" + _LIST + rb'(?=,"Storage Level)'),
    "stage": (rb'(?:Stage IDs?|Parent IDs)":', rb"\d+|" + _LIST),
    "execution": (
        rb'(?:executionId|rootExecutionId|spark\.sql\.execution(?:\.root)?\.id)":"?',
        rb"\d+",
    ),
    "query": (rb'spark\.sql\.dataset\.queryExecution\.id":"', rb"\d+"),
    "time": (rb'(?:(?:Launch|Finish|Submission|Completion) Time|Timestamp|time)":', rb"\d{13}"),
}
FIELD = re.compile(
    b'"(?:%s)'
    % b"|".join(
        b"%s(?P<%s>%s)" % (before, name.encode(), shape) for name, (before, shape) in SERIES.items()
    )
)
NUMBER = re.compile(rb"\d+")
# In `[accumulator, value]` pairs only the first of each is an id.
FIRST_OF_PAIR = re.compile(rb"(?<=\[)\d+")
QUERY_ID_HEAD = re.compile(rb'((?:"queryId|execution\.query\.id)":")[0-9a-f]{8}')
LOCAL_PLACE = re.compile(rb'"Executor ID":"driver","Host":"[^"]*"')


@dataclass
class Template:
    """A line with `%d` in place of each number that moves on."""

    text: bytes
    series: list[str]
    values: list[int]

    @classmethod
    def of(cls, line: bytes) -> "Template":
        template = cls(b"", [], [])
        template.text = FIELD.sub(template._blank_field, line.replace(b"%", b"%%"))
        return template

    def _blank_field(self, field: re.Match[bytes]) -> bytes:
        name = str(field.lastgroup)
        series, number = (
            ("accumulator", FIRST_OF_PAIR) if name == "driver_updates" else (name, NUMBER)
        )
        values = [int(digits) for digits in number.findall(field[name])]
        self.values += values
        self.series += [series] * len(values)
        return field[0].removesuffix(field[name]) + number.sub(b"%d", field[name])


def million_tasks() -> Path:
    """At least a million tasks on 2,000 executors, compressed."""
    log = log_path("million-tasks.zstd")
    if not log.exists():
        lines = _recorded_lines()
        repetitions = math.ceil(1_000_000 / sum(_is(line, b"TaskEnd") for line in lines))
        print(f"writing {log}", file=sys.stderr)
        with publishing(log) as draft, draft.open("wb") as sink:
            _compress(_scaled(lines, repetitions, executors=2000), sink)
    return log


def repeated(repetitions: int) -> Path:
    """A plain log that holds the recorded work this many times."""
    log = log_path(f"scaled-{repetitions}x")
    if not log.exists():
        lines = _recorded_lines()
        print(f"writing {log}", file=sys.stderr)
        with publishing(log) as draft, draft.open("wb") as sink:
            sink.writelines(_scaled(lines, repetitions, EXECUTORS_IN_PLAIN_LOGS))
    return log


def _recorded_lines() -> list[bytes]:
    with recorded("task-heavy").open("rb") as log:
        return log.readlines()


def _is(line: bytes, event: bytes) -> bool:
    return line.startswith(b'{"Event":"SparkListener%s"' % event)


def _scaled(lines: list[bytes], repetitions: int, executors: int) -> Iterator[bytes]:
    work_start = next(n for n, line in enumerate(lines) if _is(line, b"ApplicationStart")) + 1
    # The logs are recorded in local mode, where the driver is the only executor.
    lines = [line.replace(b'"spark.master":"local[2]"', b'"spark.master":"yarn"') for line in lines]
    opening, work, closing = lines[:work_start], lines[work_start:-1], lines[-1]
    yield from (line for line in opening if not _is(line, b"ExecutorAdded"))
    yield from _cluster(opening, executors)

    templates = [Template.of(line) for line in work]
    strides = _strides(templates)
    steps = [[strides[series] for series in template.series] for template in templates]
    for repetition in range(repetitions):
        for template, step in zip(templates, steps, strict=True):
            line = template.text % tuple(template.values)
            if _is(line, b"TaskEnd") or _is(line, b"TaskStart"):
                task = template.values[template.series.index("task")]
                line = LOCAL_PLACE.sub(_place(task % executors + 1), line, count=1)
            else:
                line = QUERY_ID_HEAD.sub(rb"\g<1>%08x" % repetition, line)
            yield line
            template.values = list(map(add, template.values, step))

    end = Template.of(closing)
    yield end.text % (end.values[0] + (repetitions - 1) * strides["time"])


def _strides(templates: list[Template]) -> dict[str, int]:
    """How far each series must move so that one repetition lies wholly after the one before."""
    seen: dict[str, set[int]] = {}
    for template in templates:
        for series, value in zip(template.series, template.values, strict=True):
            seen.setdefault(series, set()).add(value)
    return {series: max(values) - min(values) + 1 for series, values in seen.items()}


def _cluster(opening: list[bytes], executors: int) -> Iterator[bytes]:
    """The events that announce each executor, made from those that announced the driver."""
    added = next(line for line in opening if _is(line, b"ExecutorAdded"))
    block_manager = next(line for line in opening if _is(line, b"BlockManagerAdded"))
    for executor in range(1, executors + 1):
        fields = {
            rb'"Executor ID":"driver"': b'"Executor ID":"%d"' % executor,
            rb'"Host":"[^"]*"': b'"Host":"%s"' % _host(executor),
            rb'"Port":\d+': b'"Port":%d' % (40000 + executor % EXECUTORS_PER_HOST),
        }
        for line in (added, block_manager):
            for old, new in fields.items():
                line = re.sub(old, new, line)
            yield line


def _host(executor: int) -> bytes:
    return b"worker-%d.invalid" % ((executor - 1) // EXECUTORS_PER_HOST)


def _place(executor: int) -> bytes:
    return b'"Executor ID":"%d","Host":"%s"' % (executor, _host(executor))


def _compress(lines: Iterable[bytes], sink: BinaryIO) -> None:
    """Like Spark: level 1, no checksum or content size, and a new frame after each stage."""
    frame: list[bytes] = []
    for line in lines:
        frame.append(line)
        if _is(line, b"StageCompleted") or _is(line, b"ApplicationEnd"):
            command = ["zstd", "-q1", "--no-check", "--single-thread"]
            subprocess.run(command, input=b"".join(frame), stdout=sink, check=True)
            frame.clear()


if __name__ == "__main__":
    print(repeated(1), repeated(10), million_tasks(), sep="\n")
