"""Where the benchmark logs are kept, outside the repository."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spark_lab import cache_folder


def log_path(name: str) -> Path:
    return cache_folder() / "bench" / name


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
