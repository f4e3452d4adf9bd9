"""How long Spark's History Server takes to load a log."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from record import SPARK_VERSION, recorded
from spark_lab import HistoryServer, history_server

HEAP = "6g"
# The JVM goes on compiling and collecting after it answers, on cores that the next run needs.
SETTLE_SECONDS = 0.5


@contextmanager
def load_timer(logs: Sequence[Path]) -> Iterator[Callable[[Path], float]]:
    """A function that gives the seconds of one fresh load of any of these logs.

    The server keeps its default in-memory store and retention, but caches only one application.
    Loading a small log before the clock starts therefore makes it forget the last one.
    """
    evictor = recorded("small")
    ids = {log: _application_id(log) for log in (evictor, *logs)}
    with tempfile.TemporaryDirectory() as folder:
        for log, application_id in ids.items():
            Path(folder, application_id).symlink_to(log)
        settings = {"spark.history.retainedApplications": "1"}
        with history_server(
            SPARK_VERSION, Path(folder), list(ids.values()), settings=settings, heap=HEAP
        ) as server:

            def load_seconds(log: Path) -> float:
                _request_seconds(server, ids[evictor])
                fresh = _request_seconds(server, ids[log])
                # A second request costs everything but the load, which we do not hold against it.
                cached = _request_seconds(server, ids[log])
                if fresh < 3 * cached:
                    raise RuntimeError(f"the History Server answered for {log} from its cache")
                time.sleep(SETTLE_SECONDS)
                return fresh - cached

            yield load_seconds


def _request_seconds(server: HistoryServer, application_id: str) -> float:
    """Asks for something short that the server knows only once it has read the whole log."""
    start = time.perf_counter()
    executors = server.get(f"applications/{application_id}/allexecutors")
    seconds = time.perf_counter() - start
    if not executors or not executors[0]["completedTasks"]:
        raise RuntimeError(f"the History Server found no tasks in {application_id}")
    return seconds


def _application_id(log: Path) -> str:
    with log.open("rb") as lines:
        return str(next(event["App ID"] for event in map(json.loads, lines) if "App ID" in event))
