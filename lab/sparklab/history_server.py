"""Spark's real History Server, run on a loopback port over a folder of event logs."""

import json
import os
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparklab.releases import spark_home

LOOPBACK = "127.0.0.1"
PATIENCE_SECONDS = 300

# By default the server forgets the oldest of each of these, and its numbers then cover the rest.
RETAIN_EVERYTHING = dict.fromkeys(
    (
        "spark.ui.retainedTasks",
        "spark.ui.retainedStages",
        "spark.ui.retainedJobs",
        "spark.ui.retainedDeadExecutors",
        "spark.sql.ui.retainedExecutions",
    ),
    "100000000",
)

# A proxy named in the environment has no business with loopback requests.
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class HistoryServer:
    port: int
    process: subprocess.Popen[bytes]
    output: Path

    def get(self, path: str) -> Any:
        """The JSON at `/api/v1/<path>`, or None if the server has nothing there."""
        url = f"http://{LOOPBACK}:{self.port}/api/v1/{path}"
        try:
            with _DIRECT.open(url, timeout=PATIENCE_SECONDS) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            if error.code == 404:
                return None
            error.add_note(f"{url}: {error.read(1000).decode(errors='replace')}")
            raise

    def await_listing(self, application_ids: Collection[str]) -> None:
        """Waits for the scan of the folder, which goes on after the port has opened."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        missing = set(application_ids)
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                listed = self.get("applications")
            except OSError:
                listed = None
            if listed is not None:
                missing -= {application["id"] for application in listed}
                if not missing:
                    return
            time.sleep(0.25)
        last_words = self.output.read_text(errors="replace")[-4000:]
        raise RuntimeError(f"the History Server never listed {sorted(missing)}:\n{last_words}")


@contextmanager
def history_server(
    version: str,
    folder: Path,
    application_ids: Collection[str],
    *,
    settings: Mapping[str, str],
    heap: str = "4g",
) -> Iterator[HistoryServer]:
    """A server that has listed these applications of the folder, and has loaded none yet."""
    home = spark_home(version)
    port = free_port()
    properties = {
        "spark.history.fs.logDirectory": folder.resolve().as_uri(),
        "spark.history.ui.port": str(port),
        # The folder does not change, and another scan would disturb a timing.
        "spark.history.fs.update.interval": "1d",
        # Spark would move to the next port, and we would talk to whoever took this one.
        "spark.port.maxRetries": "0",
        **settings,
    }
    environment = {
        **os.environ,
        "SPARK_HOME": str(home),
        # The web server binds to every interface unless this is set.
        "SPARK_LOCAL_IP": LOOPBACK,
        "SPARK_DAEMON_MEMORY": heap,
        "SPARK_HISTORY_OPTS": f"-Xms{heap}",
    }
    with tempfile.TemporaryDirectory() as scratch:
        properties_file = Path(scratch, "history.properties")
        properties_file.write_text("".join(f"{k}={v}\n" for k, v in properties.items()))
        output = Path(scratch, "output.log")
        with output.open("wb") as sink:
            process = subprocess.Popen(
                [
                    home / "bin" / "spark-class",
                    "org.apache.spark.deploy.history.HistoryServer",
                    "--properties-file",
                    properties_file,
                ],
                env=environment,
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=subprocess.STDOUT,
            )
        try:
            server = HistoryServer(port, process, output)
            server.await_listing(application_ids)
            yield server
        finally:
            # `spark-class` has become the JVM by `exec`, which has nothing to save.
            process.kill()
            process.wait()


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])
