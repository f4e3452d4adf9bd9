"""Logs behind HTTP: a real History Server and real workers; mocks for WebHDFS and for faults."""

import json
import shutil
import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest

from sparklab.cluster import start_cluster
from sparklab.history_server import history_server
from sparklab.job import RECORDINGS, load_job
from sparklab.submit import job_command
from sparklab.workspace import workspace

LOG = RECORDINGS / "skewed-join" / "eventlog.zst"
PLAIN = subprocess.check_output(["zstd", "-dc", LOG])
ID = "app-20270102165742-0000"
OOM = RECORDINGS / "small-heap-binary-files"


def verdict(report):
    return report["findings"][0]["summary"], report["input_problems"]


def test_a_page_of_a_real_history_server_is_enough(cli, tmp_path):
    (tmp_path / "events").mkdir()
    (tmp_path / "events" / ID).write_bytes(PLAIN)
    with history_server("4.3.0", tmp_path / "events", [ID], settings={}, heap="1g") as server:
        root = f"http://127.0.0.1:{server.port}"
        for page in ("", "/jobs/", "/stages/stage/?id=4&attempt=0"):
            assert verdict(cli.report(f"{root}/history/{ID}{page}")) == verdict(cli.report(LOG))
        assert "no such log" in cli.refusal(f"{root}/history/app-1-0000/jobs/")
        assert "web page" in cli.refusal(root)
        (tmp_path / "sparkwhy.toml").write_text(f'[logs]\nhistory_server = "{root}/"\n')
        assert verdict(cli.report(ID)) == verdict(cli.report(LOG))


def test_credentials_go_only_to_the_named_server(cli, serve):
    seen = {}

    def elsewhere(request):
        seen["elsewhere"] = request.headers["Authorization"]
        request.reply(200, PLAIN)

    other = serve(elsewhere)

    def named(request):
        seen["named"] = request.headers["Authorization"]
        request.reply(307, headers={"Location": f"http://{other}/file"})

    address = serve(named)
    cli.report(f"http://{address}/history/{ID}", SPARKWHY_HISTORY_TOKEN="dummy-token")
    assert seen == {"named": "Bearer dummy-token", "elsewhere": None}
    report = cli.report(f"http://etl:dummy-pass@{address}/history/{ID}?sig=dummy-sig")
    assert seen == {"named": "Basic ZXRsOmR1bW15LXBhc3M=", "elsewhere": None}
    assert "dummy" not in json.dumps(report)
    cli.report(f"http://{other}/file", SPARKWHY_HISTORY_TOKEN="dummy-token")
    assert seen["elsewhere"] is None


def test_a_download_is_retried_and_never_read_in_part(cli, serve):
    troubles = [(503, None), (200, 200_000), (200, None)]

    def unsteady(request):
        status, sent = troubles.pop(0) if troubles else (200, 200_000)
        request.reply(status, PLAIN, sent=sent)

    url = f"http://{serve(unsteady)}/log?X-Amz-Signature=dummy-sig"
    assert verdict(cli.report(url)) == verdict(cli.report(LOG))
    refusal = cli.refusal(url)
    assert "/log: the connection was dropped" in refusal
    assert "dummy-sig" not in refusal
    assert "expired" in cli.refusal(
        f"http://{serve(lambda request: request.reply(401))}/history/{ID}"
    )


@pytest.mark.parametrize("recovers", [True, False])
def test_webhdfs_resumes_or_says_that_it_could_not(cli, serve, recovers):
    def data_node(request):
        offset = int(request.path.split("=")[1])
        request.reply(200, PLAIN[offset:], sent=150_000 if recovers or offset == 0 else 0)

    def name_node(request):
        url = urlsplit(request.path)
        query = parse_qs(url.query)
        assert query["user.name"] == ["etl"]
        if query["op"] == ["OPEN"]:
            return request.reply(
                307, headers={"Location": f"http://{data}/?offset={query['offset'][0]}"}
            )
        names = {"/webhdfs/v1/events": [ID, "app-2"], f"/webhdfs/v1/events/{ID}": [""]}[url.path]
        statuses = [{"pathSuffix": name, "type": "FILE", "length": len(PLAIN)} for name in names]
        return request.reply(200, json.dumps({"FileStatuses": {"FileStatus": statuses}}).encode())

    data = serve(data_node)
    folder = f"webhdfs://{serve(name_node)}/events"
    (cli.home / "sparkwhy.toml").write_text(f'[logs]\ndirectories = ["{folder}"]\n')
    for named in (ID, f"{folder}/{ID}"):
        if recovers:
            assert verdict(cli.report(named, HADOOP_USER_NAME="etl")) == verdict(cli.report(LOG))
        else:
            assert f"{folder}/{ID}: the connection was dropped" in cli.refusal(
                named, HADOOP_USER_NAME="etl"
            )


def test_hdfs_is_read_through_its_command(cli):
    """The command is a stand-in."""
    (cli.home / "spark-defaults.conf").write_text("spark.eventLog.dir=hdfs:///spark logs\n")
    listing = f"-rwxrwx---   3 etl spark     9000 2027-01-02 16:58 hdfs:///spark logs/{ID}_1.zstd"
    script = (
        f"""case $2 in -ls) echo '{listing}';; -cat) [ "$3" = '{listing[51:]}' ] && CAT;; esac"""
    )
    cli.stand_in("hdfs", script.replace("CAT", f"cat {LOG}"))
    assert verdict(cli.report(ID)) == verdict(cli.report(LOG))
    cli.stand_in(
        "hdfs",
        script.replace(
            "CAT", f"head -c 9000 {LOG}; echo 'cat: Could not obtain block' >&2; exit 1"
        ),
    )
    assert "Could not obtain block" in cli.refusal(ID)


def test_logs_are_fetched_from_real_workers(cli):
    job = load_job("small-heap-hash-join")
    with workspace(job.spark) as launcher:
        folder = launcher.folder
        cluster = start_cluster(launcher, job.spark, job.worker_cores)
        launcher.start(job_command(job, cluster.url, folder), folder / "driver.log").wait(300)
        log = shutil.copy(next(folder.glob("events/app-*")), cli.home)
        report = cli.report(log, "--fetch-logs")
    assert any(
        name.startswith("executor-") and name.endswith(".stderr") for name in report["sources"]
    )
    assert report["findings"][0]["cause"] == job.cause
    assert report["input_problems"] == [
        "The log of the driver was not fetched: in client mode it is the output of spark-submit."
    ]
    after_the_cluster = cli.report(log, "--fetch-logs")
    assert after_the_cluster["findings"][0]["cause"] == job.cause
    assert "executor" in after_the_cluster["input_problems"][1]


def rehomed(cli, master, url):
    """Constructed: a real failed run, as if another cluster manager had run it."""
    lines = subprocess.check_output(["zstd", "-dc", OOM / "eventlog.zst"]).splitlines()
    events = [json.loads(line) for line in lines]
    for event in events:
        event.get("Spark Properties", {})["spark.master"] = master
        if "Executor Info" in event:
            event["Executor Info"]["Log Urls"] = {"stderr": url.format(event["Executor ID"])}
    (cli.home / "log").write_text("".join(json.dumps(event) + "\n" for event in events))
    return "log"


def test_yarn_and_kubernetes_are_asked_through_their_commands(cli, serve):
    """The commands and the node manager are stand-ins."""
    stderr = subprocess.check_output(["zstd", "-dc", OOM / "executor-0.stderr.zst"])
    asked = []

    def node_manager(request):
        asked.append(request.path.split("?")[0])
        request.reply(200, stderr if "container_1_00/logs/stderr" in request.path else b"")

    url = (
        f"http://{serve(node_manager)}/node/containerlogs/container_1_0{{}}/etl/stderr?start=-4096"
    )
    log = rehomed(cli, "yarn", url)
    assert "executor-0.stderr" in cli.report(log, "--fetch-logs", PATH="")["sources"]
    assert "/ws/v1/node/containers/container_1_00/logs/stderr" in asked
    asked.clear()
    assert (cli.report(log)["sources"], asked) == (["log"], [])
    print_log = f"zstd -dc {OOM / 'executor-0.stderr.zst'}"
    cli.stand_in("yarn", f'case "$*" in *"-containerId container_1_00") {print_log};; esac')
    assert "executor-0.log" in cli.report(log, "--fetch-logs")["sources"]
    cli.stand_in("kubectl", f'case "$*" in *",spark-exec-id=0 "*) {print_log};; esac')
    report = cli.report(rehomed(cli, "k8s://https://127.0.0.1:1", ""), "--fetch-logs")
    assert "executor-0.log" in report["sources"]
    assert "The log of executor 1 was not fetched: its pod is gone." in report["input_problems"]
