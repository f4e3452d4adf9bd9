import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from sparklab.binary import SPARKWHY


class Sparkwhy:
    """The command, with no credentials, proxy or configuration but what a test gives it."""

    def __init__(self, home):
        self.home = home
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "SPARK_CONF_DIR": str(home),
        }

    def run(self, *arguments, **variables):
        environment = self.environment | variables
        command = [SPARKWHY, *arguments]
        return subprocess.run(
            command, env=environment, cwd=self.home, capture_output=True, text=True
        )

    def report(self, *arguments, **variables):
        ran = self.run(*arguments, "--format", "json", **variables)
        assert ran.returncode == 0, ran.stderr
        return json.loads(ran.stdout)

    def refusal(self, *arguments, **variables):
        ran = self.run(*arguments, **variables)
        assert (ran.returncode, ran.stdout) == (2, "")
        return ran.stderr.replace("\n", " ")

    def stand_in(self, name, script):
        """Puts a script in the place of a cluster's command."""
        (self.home / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.home / name).chmod(0o755)
        self.environment["PATH"] = f"{self.home}:{os.environ['PATH']}"


@pytest.fixture
def cli(tmp_path):
    return Sparkwhy(tmp_path)


class Request(BaseHTTPRequestHandler):
    def reply(self, status, body=b"", headers=(), sent=None):
        """With `sent`, the connection is dropped after that many bytes."""
        self.send_response(status)
        for name, value in (dict(headers) | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:sent])

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    """Starts mock servers on loopback, each a function of a request, and gives their addresses."""
    servers = []

    def start(answer):
        handler = type(
            "Handler", (Request,), dict.fromkeys(["do_GET", "do_HEAD", "do_POST"], answer)
        )
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.05], daemon=True).start()
        return f"127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def webhook(serve):
    """Its URL, and what has been posted to it."""
    posts = []

    def take(request):
        posts.append(json.loads(request.rfile.read(int(request.headers["Content-Length"]))))
        request.reply(200)

    return f"http://{serve(take)}/hook", posts
