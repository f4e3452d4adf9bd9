"""Where a Spark session writes its event log."""

import sys
import warnings
from importlib import import_module
from typing import Any

from sparkwhy._core import SparkwhyError

DEFAULT_DIRECTORY = "/tmp/spark-events"
LISTENER_PATIENCE_MS = 60_000


def event_log_of(session: Any) -> tuple[str, str]:
    """The application's id and the log's folder, once the log has caught up."""
    # A Spark Connect session has no context, and answers from its server's settings.
    is_context = hasattr(type(session), "applicationId")
    context = session if is_context else getattr(session, "__dict__", {}).get("_sc")
    if context is None and not hasattr(type(session), "conf"):
        kind = type(session).__name__
        raise TypeError(f"expected a path, a URL, an id or a Spark session, not {kind}")
    setting = (session.conf if context is None else context._conf).get
    if setting("spark.eventLog.enabled", "false").lower() != "true":
        raise SparkwhyError(
            "the session writes no event log; start it with spark.eventLog.enabled=true and a "
            "spark.eventLog.dir that exists"
        )
    directory = setting("spark.eventLog.dir", DEFAULT_DIRECTORY)
    if context is not None and ":" not in directory:
        # Python may have changed its folder since the JVM started.
        directory = context._jvm.java.io.File(directory).getAbsolutePath()
    if context is not None and context._jsc is not None:
        # Events reach the log through a queue, so the last job's may still be on their way.
        try:
            context._jsc.sc().listenerBus().waitUntilEmpty(LISTENER_PATIENCE_MS)
        except import_module("py4j.protocol").Py4JJavaError:
            warnings.warn(
                "Spark is behind with its event log, which may lack the last jobs", stacklevel=5
            )
    return setting("spark.app.id"), directory


def is_interactive() -> bool:
    """Whether a pause between two jobs is a person's. IPython's kernels set a prompt too."""
    return hasattr(sys, "ps1")
