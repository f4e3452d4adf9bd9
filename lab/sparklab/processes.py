"""Starting the processes of a run, finding their offspring, and ending them all (Linux only)."""

import contextlib
import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

POLL_SECONDS = 0.05
STARTUP_SECONDS = 90

Command = Sequence[str | Path]
Child = subprocess.Popen[bytes]


@dataclass(frozen=True)
class Process:
    pid: int
    parent: int
    session: int
    resident_bytes: int

    def arguments(self) -> list[str]:
        try:
            return Path(f"/proc/{self.pid}/cmdline").read_text().split("\0")
        except OSError:
            return []


class Launcher:
    """Gives each command a session of its own, so that even its orphans can be found and ended."""

    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        self.folder = folder
        self._environment = environment
        self._prefix: list[str] = []
        self._children: list[Child] = []

    def start(self, command: Command, log: Path, **environment: str) -> Child:
        with log.open("wb") as output:
            child = subprocess.Popen(
                [*self._prefix, *command],
                cwd=self.folder,
                env={**self._environment, **environment},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._children.append(child)
        return child

    def start_server(self, command: Command, log: Path, ready: str) -> Child:
        server = self.start(command, log)
        await_log(server, log, ready)
        return server

    def run(self, command: Command) -> None:
        subprocess.run(
            [*self._prefix, *command], cwd=self.folder, env=self._environment, check=True
        )

    def enter_sandbox(self) -> None:
        """Put every later command into new mount and network namespaces, with only loopback."""
        holder = self.start_server(
            ["unshare", "-rmn", "sh", "-c", "ip link set lo up && echo up && exec sleep 3600"],
            self.folder / "sandbox.log",
            ready="^up",
        )
        self._prefix = ["nsenter", f"-t{holder.pid}", "-U", "-m", "-n", "--preserve-credentials"]
        self._prefix.append("--wd")

    def close(self) -> None:
        for child in reversed(self._children):
            send(signal.SIGKILL, session_of(child))
            child.wait()


def session_of(child: Child) -> list[Process]:
    return [process for process in _living_processes() if process.session == child.pid]


def family_of(ancestor: Process, candidates: Sequence[Process]) -> list[Process]:
    children = (process for process in candidates if process.parent == ancestor.pid)
    return [ancestor, *(member for child in children for member in family_of(child, candidates))]


def send(number: signal.Signals, processes: Iterable[Process]) -> None:
    for process in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(process.pid, number)


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True


def log_matches(log: Path, pattern: str) -> bool:
    return re.search(pattern, log.read_text(errors="replace")) is not None


def await_log(child: Child, log: Path, pattern: str) -> None:
    wait_until(lambda: log_matches(log, pattern) or child.poll() is not None, STARTUP_SECONDS)
    if not log_matches(log, pattern):
        raise RuntimeError(f"{log.name} never said {pattern!r}:\n{log.read_text()[-2000:]}")


def _living_processes() -> Iterator[Process]:
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            fields = (folder / "stat").read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if fields[0] != "Z":
            resident_bytes = int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
            yield Process(int(folder.name), int(fields[1]), int(fields[3]), resident_bytes)
