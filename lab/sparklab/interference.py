"""What the world outside does to a running job."""

import signal
import time
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from sparklab.cluster import Cluster
from sparklab.job import Interference, mebibytes
from sparklab.processes import Child, Launcher, Process, family_of, log_matches, send, session_of

SUBMIT = "org.apache.spark.deploy.SparkSubmit"


@dataclass(frozen=True)
class Targets:
    cluster: Cluster
    driver: Child
    shuffle_service: Child | None

    def named(self, target: str) -> list[Process]:
        match target.split():
            case ["driver"]:
                return [each for each in session_of(self.driver) if SUBMIT in each.arguments()]
            case ["executors"]:
                return list(self.cluster.executors().values())
            case ["executor", wanted]:
                return [jvm for key, jvm in self.cluster.executors().items() if key == wanted]
            case ["host", number]:
                return session_of(self.cluster.workers[int(number) - 1])
            case ["shuffle-service"] if self.shuffle_service:
                return session_of(self.shuffle_service)
        raise ValueError(f"no such target: {target!r}")


class Script:
    """Performs each act in turn, `delay` seconds after the driver log matches its `when`."""

    def __init__(
        self, acts: list[Interference], launcher: Launcher, targets: Targets, driver_log: Path
    ) -> None:
        self._pending = deque(acts)
        self._launcher = launcher
        self._targets = targets
        self._driver_log = driver_log
        self._due: float | None = None

    def advance(self) -> None:
        if not self._pending:
            return
        act = self._pending[0]
        if self._due is None and log_matches(self._driver_log, act.when):
            self._due = time.monotonic() + act.delay
        if self._due is not None and time.monotonic() >= self._due:
            self._due = None
            self._perform(self._pending.popleft())

    def _perform(self, act: Interference) -> None:
        if act.command:
            self._launcher.run(["sh", "-c", act.command])
        else:
            send(signal.Signals[f"SIG{act.signal}"], self._targets.named(act.target))


def kill_oversized_executors(cluster: Cluster, conf: dict[str, str]) -> None:
    """Kill an executor whose processes together pass heap plus overhead, as a container would."""
    sizes = (conf["spark.executor.memory"], conf["spark.executor.memoryOverhead"])
    allowance = sum(map(mebibytes, sizes)) << 20
    processes = [process for worker in cluster.workers for process in session_of(worker)]
    for executor in cluster.executors().values():
        family = family_of(executor, processes)
        # A JVM's child shows the JVM's own memory until it has called exec.
        helpers = [each for each in family if each.arguments() != executor.arguments()]
        if sum(each.resident_bytes for each in [executor, *helpers]) > allowance:
            send(signal.SIGKILL, family)
