"""Where the benchmark logs are kept, outside the repository."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def log_path(name: str) -> Path:
    cache = os.environ.get("SPARKWHY_CACHE") or Path.home() / ".cache" / "sparkwhy"
    return Path(cache).absolute() / "bench" / name


@contextmanager
def publishing(log: Path) -> Iterator[Path]:
    """A draft that takes the log's name once whole, so an interrupted run leaves no short log."""
    log.parent.mkdir(parents=True, exist_ok=True)
    draft = log.with_name(f"{log.name}.draft")
    try:
        yield draft
        draft.replace(log)
    finally:
        draft.unlink(missing_ok=True)
