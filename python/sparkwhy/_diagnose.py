"""From inputs to reports."""

from __future__ import annotations

import os
import warnings
from functools import cache
from typing import TYPE_CHECKING, TypeAlias, TypedDict

from sparkwhy import _core
from sparkwhy._report import Report
from sparkwhy._session import event_log_of, is_interactive

if TYPE_CHECKING:
    from datetime import datetime

    from pyspark import SparkContext
    from pyspark.sql import SparkSession
    from typing_extensions import Unpack

    Input: TypeAlias = str | os.PathLike[str] | SparkSession | SparkContext


class Options(TypedDict, total=False):
    text: str
    """A pasted error or piece of a log, alone or beside the inputs."""
    app: str
    attempt: int | str
    sql: int
    job_group: str
    since: datetime | str
    config: str | os.PathLike[str]
    fetch_logs: bool
    anonymize: bool


def diagnose(*inputs: Input, **options: Unpack[Options]) -> Report:
    """Names the cause of a failed or slow run. Of several attempts, the last counts.

    An input is a path, a URL, an application's id, or a Spark session that writes an event log.
    The options are `text`, and the flags of `sparkwhy diagnose`: `app`, `attempt`, `sql`,
    `job_group`, `since`, `config`, `fetch_logs` and `anonymize`.
    """
    reports = _ask(inputs, options)
    ids = {report.application["id"] for report in reports}
    if len(reports) > 1 and (len(ids) > 1 or None in ids):
        raise _core.SparkwhyError(
            f"the input holds {len(reports)} runs; pick one with app=, or call diagnose_all"
        )
    return max(reports, key=lambda report: report.application["started_at"] or "")


def diagnose_all(*inputs: Input, **options: Unpack[Options]) -> list[Report]:
    """As `diagnose`, with a report for each attempt of each application, worst first."""
    return _ask(inputs, options)


def _ask(inputs: tuple[Input, ...], options: Options) -> list[Report]:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    _refuse_after_fork()
    # A Path would fold a URL's slashes.
    named = [os.path.expanduser(one) for one in inputs if isinstance(one, str | os.PathLike)]  # noqa: PTH111
    sessions = [event_log_of(one) for one in inputs if not isinstance(one, str | os.PathLike)]
    since, attempt = options.get("since"), options.get("attempt")
    if since is not None and not isinstance(since, str):
        # A datetime with no zone is local time, as everywhere in Python.
        since = since.astimezone().isoformat()
    question = {
        **dict.fromkeys(Options.__annotations__),
        **options,
        "inputs": named,
        "sessions": sessions,
        "is_interactive": bool(sessions) and is_interactive(),
        "attempt": None if attempt is None else str(attempt),
        "since": since,
        "fetch_logs": bool(options.get("fetch_logs")),
        "anonymize": bool(options.get("anonymize")),
    }
    diagnoses, notices = _core.diagnose(question)
    for notice in notices:
        warnings.warn(notice, stacklevel=3)
    return [Report(diagnosis) for diagnosis in diagnoses]


@cache
def _first_process() -> int:
    return os.getpid()


def _refuse_after_fork() -> None:
    """The core's threads are not copied into a forked child, which would wait for them for ever."""
    if _first_process() != os.getpid():
        raise _core.SparkwhyError(
            "this process was forked after sparkwhy ran; use threads, or "
            "multiprocessing.get_context('spawn'). diagnose_all reads many logs in parallel"
        )
