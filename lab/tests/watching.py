"""Real Spark jobs, and `sparkwhy watch` beside them."""

import contextlib
import json
import os
import re
import socket
import subprocess
import urllib.parse
import urllib.request
from dataclasses import dataclass
from datetime import datetime

from sparklab.binary import SPARKWHY
from sparklab.cluster import start_cluster
from sparklab.job import LAB, Job
from sparklab.processes import wait_until
from sparklab.releases import VERSIONS, cache_folder, spark_home
from sparklab.submit import job_command
from sparklab.workspace import workspace

LIVE = LAB / "live"
LISTENER = LAB.parent / "listener"
MONITORING = LAB.parent / "monitoring"
PROMETHEUS = cache_folder() / "prometheus/usr/bin"
PATIENCE = 90


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def get(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
        return answer.read().decode()


def marked(file, mark):
    lines = (LIVE / file).read_text().splitlines()
    [line] = [n for n, text in enumerate(lines, 1) if re.search(f"(//|#) {mark}$", text)]
    return {"file": file, "line": line}


def build_listener():
    environment = os.environ | {"SPARK_HOME": str(spark_home(VERSIONS[0]))}
    return subprocess.check_output([LISTENER / "build.sh"], env=environment, text=True).strip()


def listening(jar, port, scheme="http", **conf):
    return {
        "spark.jars": jar,
        "spark.driver.extraClassPath": jar,
        "spark.sparkwhy.url": f"{scheme}://127.0.0.1:{port}",
    } | conf


def start_prometheus(lab, target):
    settings, address = lab.folder / "prometheus.yml", f"127.0.0.1:{free_port()}"
    scraping = {"job_name": "sparkwhy", "static_configs": [{"targets": [target]}]}
    often = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    rules = [str(MONITORING / "alerts.yml")]
    settings.write_text(
        json.dumps({"global": often, "rule_files": rules, "scrape_configs": [scraping]})
    )
    flags = [
        f"--config.file={settings}",
        f"--web.listen-address={address}",
        "--storage.tsdb.path=tsdb",
    ]
    lab.launcher.start_server(
        [PROMETHEUS / "prometheus", *flags], lab.folder / "prometheus.log", "Server is ready"
    )
    return lambda query: json.loads(
        get(f"http://{address}/api/v1/query?query={urllib.parse.quote(query)}")
    )["data"]["result"]


class Watch:
    def __init__(self, launcher, *arguments, **variables):
        self.output = launcher.folder / f"watch-{free_port()}.jsonl"
        command = [SPARKWHY, "watch", *map(str, arguments), "--format", "json"]
        self.process = launcher.start(command, self.output, **variables)

    def lines(self):
        whole = self.output.read_text().split("\n")[:-1]
        assert all(line.startswith("{") for line in whole), whole
        return [json.loads(line) for line in whole]

    def first(self, change, matches=lambda _: True):
        def found():
            return [line for line in self.lines() if line.get("change") == change and matches(line)]

        wait_until(lambda: found() or self.process.poll() is not None, PATIENCE)
        assert found(), "\n".join(line.get("text", "") for line in self.lines())
        return found()[0]

    def alerts(self):
        return [line["text"] for line in self.lines() if line.get("alert")]

    def diagnosis(self, status=0):
        assert self.process.wait(PATIENCE) == status, self.output.read_text()[-2000:]
        return self.lines()[-1]

    def seconds_to(self, line):
        """From the start of the stage that the finding names."""
        stage = self.first("stage", lambda one: one["stage"] in line["finding"]["stages"])
        between = datetime.fromisoformat(line["at"]) - datetime.fromisoformat(stage["at"])
        seconds = between.total_seconds() + stage["elapsed_ms"] / 1000
        print(f"{line['finding']['cause']} was named {seconds:.0f} s into its stage")
        return seconds


@dataclass
class Lab:
    launcher: object
    cluster: object
    version: str
    ui_port: int

    @property
    def folder(self):
        return self.launcher.folder

    @property
    def ui(self):
        return f"http://127.0.0.1:{self.ui_port}"

    def submit(self, source, *steps, **conf):
        conf = {"spark.ui.enabled": "true", "spark.ui.port": str(self.ui_port)} | conf
        job = Job(
            "", "", "", self.version, str(LIVE / source), "succeeded", args=list(steps), conf=conf
        )
        return self.launcher.start(
            job_command(job, self.cluster.url, self.folder), self.folder / "driver.log"
        )

    def watch(self, *arguments, **variables):
        return Watch(self.launcher, *arguments, **variables)

    def watch_ui(self, *arguments):
        def is_up():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.ui_port)) == 0

        assert wait_until(is_up, PATIENCE), (self.folder / "driver.log").read_text()
        return self.watch(f"{self.ui}/stages/", *arguments)

    def end_step(self):
        """Of `Troubles.java`, which takes the file away as it goes on."""
        (self.folder / "go").touch()
        assert wait_until(lambda: not (self.folder / "go").exists(), PATIENCE)

    def event_log(self):
        assert wait_until(lambda: any(self.folder.glob("events/*")), PATIENCE)
        return next(path for path in self.folder.glob("events/*") if path.suffix != ".crc")


@contextlib.contextmanager
def lab_of(version):
    with workspace(version) as launcher:
        yield Lab(launcher, start_cluster(launcher, version, 2), version, free_port())
