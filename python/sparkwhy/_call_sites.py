"""Makes PySpark record the user's own line where it would record a line of the JVM."""

import functools
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

KEYS = ("callSite.short", "callSite.long")
# `collect`, and what is built on it, records its caller already.
FRAME_ACTIONS = "count show isEmpty checkpoint localCheckpoint"
ACTIONS = {
    "dataframe.DataFrame": FRAME_ACTIONS,
    "classic.dataframe.DataFrame": FRAME_ACTIONS,
    "readwriter.DataFrameWriter": "save saveAsTable insertInto parquet orc csv json text xml jdbc",
    "readwriter.DataFrameWriterV2": (
        "create replace createOrReplace append overwrite overwritePartitions"
    ),
    "merge.MergeIntoWriter": "merge",
    "session.SparkSession": "sql",
}


class CallSites:
    """What `record_call_sites` changed. As a context manager it undoes that on leaving."""

    def __init__(self, originals: list[tuple[type, str, Callable[..., Any]]]) -> None:
        self._originals = originals

    def undo(self) -> None:
        while self._originals:
            setattr(*self._originals.pop())

    def __enter__(self) -> "CallSites":
        return self

    def __exit__(self, *_: object) -> None:
        self.undo()


def record_call_sites() -> CallSites:
    """From now on, `count`, `show`, writes and SQL commands name the line that called them.

    It wraps those methods of PySpark's classes. Spark Connect's are left as they are.
    """
    import_module("pyspark.sql")
    originals = [
        (owner, action, method)
        for name in ACTIONS
        if (owner := _class_named(name))
        for action in ACTIONS[name].split()
        if (method := vars(owner).get(action)) and not hasattr(method, "records_call_site")
    ]
    for owner, action, method in originals:
        setattr(owner, action, _recording(action, method))
    return CallSites(originals)


def _class_named(name: str) -> Any:
    """None in a release that does not have it."""
    module, _, own = f"pyspark.sql.{name}".rpartition(".")
    try:
        return getattr(import_module(module), own)
    except ModuleNotFoundError:
        return None


def _recording(action: str, method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def recording(*arguments: Any, **options: Any) -> Any:
        contexts = getattr(import_module("pyspark"), "SparkContext", None)
        context = contexts and contexts._active_spark_context
        # A call site that is set belongs to an outer action, or to the user.
        if context is None or context.getLocalProperty(KEYS[0]):
            return method(*arguments, **options)
        for key in KEYS:
            context.setLocalProperty(key, f"{action} at {_caller()}")
        try:
            return method(*arguments, **options)
        finally:
            for key in KEYS:
                context.setLocalProperty(key, None)

    vars(recording)["records_call_site"] = True
    return recording


def _caller() -> str:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("pyspark.", __name__)):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"
