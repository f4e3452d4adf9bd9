"""sparkwhy-server, run on a loopback port."""

import http.client
import json
import os
import re
import subprocess
import tempfile
import urllib.parse
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from sparklab.binary import SERVER
from sparklab.processes import await_log, wait_until

PATIENCE_SECONDS = 120


class Server:
    """With no credentials, proxy or configuration but what it is given."""

    def __init__(self, home: Path, *arguments: str | Path, **variables: str) -> None:
        with tempfile.NamedTemporaryFile(dir=home, prefix=".server-", delete=False) as output:
            self.log = Path(output.name)
            self.process = subprocess.Popen(
                [SERVER, "--listen", "0", *arguments],
                cwd=home,
                env={"PATH": os.environ["PATH"], "HOME": str(home)} | variables,
                stdout=output,
                stderr=output,
            )
        token = variables.get("SPARKWHY_TOKEN")
        self.credentials = {"Authorization": f"Bearer {token}"} if token else {}
        self.address = ""

    def __enter__(self) -> Self:
        ready = r"Listening on http://(\S+),"
        try:
            await_log(self.process, self.log, ready)
        except RuntimeError:
            self.kill()
            raise
        [self.address] = re.findall(ready, self.log.read_text())
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    @property
    def url(self) -> str:
        return f"http://{self.address}"

    def ask(
        self, path: str, body: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection(self.address, timeout=PATIENCE_SECONDS)
        try:
            method = "GET" if body is None else "POST"
            connection.request(method, path, body, self.credentials if headers is None else headers)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def get(self, route: str, **query: object) -> Any:
        status, body = self.ask(f"/api/{route}?{urllib.parse.urlencode(query)}")
        if status != 200:
            raise RuntimeError(f"{route}: {status} {body!r}\n{self.log.read_text()}")
        return json.loads(body)

    def metric(self, name: str) -> float:
        """The sum over its labels."""
        page = self.ask("/metrics")[1].decode()
        return sum(map(float, re.findall(rf"(?m)^sparkwhy_server_{name}(?:{{.*}})? (\S+)$", page)))

    def await_metric(self, name: str, least: float, seconds: float = 60) -> None:
        if not wait_until(lambda: self.metric(name) >= least, seconds):
            raise RuntimeError(f"{name} is {self.metric(name)}:\n{self.log.read_text()[-2000:]}")
