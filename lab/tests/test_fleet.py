"""sparkwhy-server: its sources, API, alerts and pages. Most runs are copies of real logs."""

import base64
import json
import os
import random
import shutil
import subprocess

import jsonschema
import pytest
from fleets import copy_of, drop, rows
from openapi_spec_validator import validate
from playwright.sync_api import expect
from watching import PATIENCE, PROMETHEUS, build_listener, lab_of, listening, start_prometheus

from sparklab.binary import SERVER
from sparklab.copies import application_id
from sparklab.fleet import Server
from sparklab.history_server import history_server
from sparklab.job import RECORDINGS, load_job
from sparklab.processes import wait_until
from sparklab.submit import job_command

FOLDERS = ["--logs", "logs", "--store", "store"]
ROLLED = next((RECORDINGS / "formats").glob("eventlog_v2_*"))
OOM = "small-heap-binary-files"
REGRESSED = "broadcast-joins-disabled"
HOSTILE = "</title><img src=x onerror=alert(1)>&\"'"
TOKEN = "server-token-5512"


def root_cause(server, application, **query):
    return server.get("diagnostic/rootcause", jobId=application, **query)


def test_logs_are_read_once_outlive_their_files_and_match_the_command_line(cli, tmp_path):
    logs = tmp_path / "logs"
    shutil.copytree(RECORDINGS / OOM, logs / "failed")
    shutil.copytree(ROLLED, logs / ROLLED.name)
    (logs / "application_1_0001.zstd").write_bytes(
        b"\x28\xb5\x2f\xfd" + random.Random(1).randbytes(999)
    )
    (logs / "application_1_0002").write_bytes(b"")
    expected = [cli.report(f"logs/{name}") for name in ("failed", ROLLED.name)]
    with Server(tmp_path, *FOLDERS) as server:
        server.await_metric("runs", 2)
        expected.append(cli.report(drop(logs, "skewed-join", 3)))
        server.await_metric("runs", 3, seconds=10)
        assert server.metric("sources_read_total") == 5
        assert server.metric("bad_sources_total") == len(server.get("sources")["skipped"]) == 2
        assert server.ask("/api/diagnostic/rootcause?jobId=application_1_0002")[0] == 404
    with Server(tmp_path, "--logs", logs, "--store", "store") as server:
        drop(logs, "healthy-sql", 4)
        server.await_metric("runs", 4)
        assert server.metric("sources_read_total") == 1
    shutil.rmtree(logs)
    with Server(tmp_path, "--store", "store") as server:
        for report in expected:
            assert root_cause(server, report["application"]["id"]) == report


def test_an_unfinished_log_is_live_then_incomplete_and_late_evidence_revises_it(tmp_path):
    whole, application = copy_of(OOM, 1), application_id(1)
    growing = tmp_path / "logs" / f"{application}.inprogress"
    growing.parent.mkdir()
    growing.write_bytes(whole[: whole.index(b'{"Event":"SparkListenerTaskEnd"')])
    with Server(tmp_path, *FOLDERS, "--patience", "8s") as server:
        assert wait_until(lambda: server.get("live"), 5)
        assert server.ask(f"/api/diagnostic/rootcause?jobId={application}")[0] == 409
        server.await_metric("runs", 1)
        assert root_cause(server, application)["application"]["outcome"] == "incomplete"
        assert server.get("live") == []

        growing.write_bytes(whole)
        growing.rename(growing.with_suffix(""))
        server.await_metric("stored_revisions_total", 2, seconds=10)
        assert root_cause(server, application)["application"]["outcome"] == "failed"

        def text_log(name):
            text = subprocess.check_output(["zstd", "-dc", RECORDINGS / OOM / f"{name}.zst"])
            recorded = json.loads(
                next(
                    line
                    for line in subprocess.check_output(
                        ["zstd", "-dc", RECORDINGS / OOM / "eventlog.zst"]
                    ).splitlines()
                    if b'"App ID"' in line
                )
            )
            return text.replace(recorded["App ID"].encode(), application.encode())

        assert server.ask("/api/upload?name=driver.log", text_log("driver.log"))[0] == 200
        assert root_cause(server, application)["sources"] == [application, "driver.log"]

        for name in ("driver.log", "executor-0.stderr"):
            (tmp_path / "logs" / f"{application}_{name}").write_bytes(text_log(name))
        server.await_metric("stored_revisions_total", 4)
        assert len(root_cause(server, application)["sources"]) == 3

        revisions = server.get("runs", application=application)["items"]
        assert (len(revisions), server.metric("runs")) == (4, 1)
        first = root_cause(server, application, revision=revisions[-1]["revision"])
        assert first["application"]["outcome"] == "incomplete"
        # The same again, and less than is known, change nothing.
        for log in (whole, whole, whole[:-2000]):
            status, answer = server.ask("/api/upload", log)
            assert (status, json.loads(answer)["runs"]) == (200, revisions[:1])


def test_a_real_history_server_is_a_source(cli, tmp_path):
    first = drop(tmp_path / "events", "skewed-join", 1, hours_ago=0.1)
    often = {"spark.history.fs.update.interval": "1s"}
    with (
        history_server(
            "4.3.0", tmp_path / "events", [first.name], settings=often, heap="1g"
        ) as history,
        Server(
            tmp_path, "--logs", f"http://127.0.0.1:{history.port}", "--store", "store"
        ) as server,
    ):
        server.await_metric("runs", 1)
        second = drop(tmp_path / "events", OOM, 2, hours_ago=0.1)
        server.await_metric("runs", 2, seconds=30)
        for log in (first, second):
            assert root_cause(server, log.name) == cli.report(log)
        assert (server.metric("sources_read_total"), server.metric("problems")) == (2, 0)


def test_real_jobs_are_followed_live_and_their_logs_fetched_only_where_allowed(
    cli, tmp_path, webhook, browser
):
    jar, (hook, posts), password = build_listener(), webhook, "warehouse-pass-9902"
    with lab_of("3.5.10") as lab:
        (lab.folder / "events").mkdir(exist_ok=True)
        watched = ["--logs", lab.folder / "events"]
        with (
            Server(
                tmp_path,
                *watched,
                "--store",
                "store",
                "--webhook",
                hook,
                "--fetch-logs-from",
                "127.0.0.*",
            ) as server,
            Server(
                tmp_path, *watched, "--store", "strict", "--fetch-logs-from", "*.nodes.test"
            ) as strict,
        ):
            ask = start_prometheus(lab, server.address)
            port = server.address.split(":")[1]
            conf = {
                "spark.plugins": "sparkwhy.Plugin",
                "spark.shop.password": password,
                "spark.sparkwhy.job": "tagged",
            }
            driver = lab.submit("Troubles.java", "steady", **listening(jar, port, **conf))
            assert wait_until(lambda: any(one["stages"] for one in server.get("live")), PATIENCE)
            [live] = server.get("live")
            application = live["application_id"]
            assert root_cause(server, application)["application"]["outcome"] == "incomplete"
            page = browser.new_page()
            page.goto(f"{server.url}/live")
            page.get_by_role("link", name="troubles").click()
            expect(page.get_by_text("It still runs.")).to_be_visible()
            page.close()
            (lab.folder / "go").touch()
            assert driver.wait(PATIENCE) == 0
            assert wait_until(
                lambda: (
                    [run["origin"] for run in server.get("runs", job="tagged")["items"]] == ["log"]
                ),
                15,
            )
            assert root_cause(server, application) == cli.report(lab.event_log())
            assert (server.get("live"), posts) == ([], [])

            job = load_job("small-heap-hash-join")
            lab.launcher.start(
                job_command(job, lab.cluster.url, lab.folder), lab.folder / "failing.log"
            ).wait(300)
            for one in (server, strict):
                one.await_metric("runs", 2)
            [failed] = server.get("runs", outcome="failed")["items"]
            fetched, unfetched = (
                root_cause(one, failed["application_id"]) for one in (server, strict)
            )
            assert fetched["findings"][0]["cause"] == job.cause
            assert any(name.endswith(".stderr") for name in fetched["sources"])
            assert len(unfetched["sources"]) == 1
            assert "does not allow 127.0.0." in unfetched["input_problems"][-1]
            assert wait_until(lambda: posts, 10)
            assert [(post["change"], post["run"]["cause"]) for post in posts] == [
                ("run-failed", job.cause)
            ]
            assert wait_until(
                lambda: ask(
                    f'ALERTS{{alertname="SparkRunsFailed",alertstate="firing",cause="{job.cause}"}}'
                ),
                30,
            )
    assert password not in str(rows(tmp_path / "store", "runs"))


def test_listeners_send_side_by_side(cli, tmp_path):
    logs = [
        drop(tmp_path / "logs", job, number)
        for number, job in enumerate(["skewed-join", OOM, "healthy-sql"])
    ]
    with Server(tmp_path, "--store", "store", SPARKWHY_TOKEN=TOKEN) as server:
        command = [SERVER.with_name("sparkwhy"), "replay", "--to", server.url]
        senders = [subprocess.Popen([*command, log], env={"SPARKWHY_TOKEN": TOKEN}) for log in logs]
        assert [sender.wait(60) for sender in senders] == [0] * 3
        # The last batch is answered only once the run is stored.
        server.kill()
    with Server(tmp_path, "--store", "store") as server:
        for log in logs:
            stored, read = root_cause(server, log.name), cli.report(log)
            assert (stored["application"], stored["conf"]) == (read["application"], read["conf"])
            assert [one["summary"] for one in stored["findings"]] == [
                one["summary"] for one in read["findings"]
            ]


def test_it_guards_itself(tmp_path):
    ran = subprocess.run(
        [SERVER, "--store", "store", "--listen", "0.0.0.0:0"],
        cwd=tmp_path,
        env={},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (ran.returncode, "needs a token" in ran.stderr) == (2, True)
    with Server(tmp_path, "--store", "store", SPARKWHY_TOKEN=TOKEN) as server:
        basic = {"Authorization": "Basic " + base64.b64encode(f"me:{TOKEN}".encode()).decode()}
        for path in ("/", "/metrics", "/api/runs", "/api/openapi.json"):
            statuses = [
                server.ask(path, headers=headers)[0]
                for headers in ({}, {"Authorization": "Bearer x"}, None, basic)
            ]
            assert statuses == [401, 401, 200, 200]
        assert server.ask("/api/events", b"", {})[0] == server.ask("/api/upload", b"", {})[0] == 401
        assert server.ask("/healthz", headers={})[0] == 200
    with Server(tmp_path, "--store", "store") as server:
        assert server.ask("/api/runs", headers={"Host": "rebound.test"})[0] == 403
        assert server.ask("/api/upload", copy_of(OOM, 1), {"Origin": "http://site.test"})[0] == 403
        assert server.ask("/api/upload", b"", {"Content-Length": str(5 << 30)})[0] == 413
        assert server.ask("/api/upload", b"hello")[0] == 422
        for query in (
            "runs?limit=0",
            "runs?cursor=x",
            "runs?cause=nonsense",
            "runs?limt=5",
            "diagnostic/rootcause",
        ):
            status, body = server.ask(f"/api/{query}")
            assert (status, list(json.loads(body))) == (400, ["error"])
        assert server.ask("/api/diagnostic/rootcause?jobId=../store")[0] == 404
        assert server.metric("runs") == 0


def nightly(folder, days):
    """A real fast run until three days ago, and the real slow one since, each with noise."""
    for day in days:
        recording = f"fixed/{REGRESSED}" if day > 2 else REGRESSED
        stretch = random.Random(day).uniform(0.96, 1.04)
        drop(folder, recording, 100 - day, f"orders-2026-12-{31 - day:02}", day * 24 + 1, stretch)


def on_one_slow_host(folder, hours_ago):
    for number in range(6):
        log = copy_of("one-host-lacks-fast-library", 200 + number, f"scan-{number % 3}", hours_ago)
        # All recordings share the lab's hosts, which are not slow in the others.
        (folder / application_id(200 + number)).write_bytes(log.replace(b"127.0.0.", b"node-"))


def test_a_regression_and_a_slow_host_are_told_once(tmp_path, webhook):
    (hook, posts), logs = webhook, tmp_path / "logs"
    nightly(logs, range(1, 16))
    drop(logs, OOM, 1, hours_ago=30)
    with Server(tmp_path, *FOLDERS, "--webhook", hook) as server:
        server.await_metric("runs", 16)
        assert server.get("trends", job="orders-*")["shifts"] == []
        nightly(logs, [0])
        on_one_slow_host(logs, hours_ago=1)
        assert wait_until(lambda: len(posts) >= 2, 60), posts
        [shift] = server.get("trends", job="orders-*")["shifts"]
        assert shift["first"]["application_id"] == application_id(98)
        assert "spark.sql.autoBroadcastJoinThreshold" in [
            one["key"] for one in shift["comparison"]["setting_changes"]
        ]
        assert "broadcast" in shift["reason"].lower()
        told = {post["change"]: post for post in posts}
        assert shift["reason"] in told["regression"]["text"]
        assert [slow["host"] for slow in server.get("fleet")["slow_hosts"]] == [
            told["slow-host"]["host"]
        ]
        assert server.metric("regression_ratio") > 1.2
        subprocess.run(
            [PROMETHEUS / "promtool", "check", "metrics"],
            input=server.ask("/metrics")[1],
            check=True,
        )
    with Server(tmp_path, *FOLDERS, "--webhook", hook) as server:
        drop(logs, REGRESSED, 101, "orders-2027-01-01", 0.5)
        # Alerts go in order, so a repeat would come before this failure's.
        server.await_metric("runs", 24)
        server.await_metric("slow_host_ratio", 1)
        drop(logs, OOM, 2, hours_ago=1)
        assert wait_until(lambda: len(posts) > 2, 30)
        assert [post["change"] for post in posts[2:]] == ["run-failed"]


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    home = tmp_path_factory.mktemp("fleet")
    nightly(home / "logs", range(16))
    on_one_slow_host(home / "logs", hours_ago=20)
    for number, job in enumerate([OOM, OOM, "skewed-join", "sql-syntax"]):
        drop(home / "logs", job, number, HOSTILE if job == OOM else job, 10 + number)
    (home / "logs" / HOSTILE.replace("/", "")).write_text("no log")
    with Server(home, *FOLDERS) as server:
        server.await_metric("runs", 26)
        server.await_metric("regression_ratio", 1)
        server.await_metric("slow_host_ratio", 1)
        yield server


def test_answers_fit_the_description_and_pages_of_lists_join_up(fleet):
    description = fleet.get("openapi.json")
    validate(description)
    queries = {"diagnostic/rootcause": {"jobId": application_id(0)}, "trends": {"job": "orders-*"}}
    checked = 0
    for path, methods in description["paths"].items():
        if content := methods.get("get", {}).get("responses", {}).get("200", {}).get("content"):
            route = path.removeprefix("/api/")
            schema = content["application/json"]["schema"] | {
                "components": description["components"]
            }
            jsonschema.validate(fleet.get(route, **queries.get(route, {})), schema)
            checked += 1
    assert checked == 7
    for route, count in [("runs", 26), ("jobs", 7)]:
        items, cursor = [], {}
        while cursor is not None:
            page = fleet.get(route, limit=3, **cursor)
            items += page["items"]
            cursor = page["next"] and {"cursor": page["next"]}
        assert (items, len(items)) == (fleet.get(route)["items"], count)
    by_job = {job["job"]: job for job in fleet.get("jobs")["items"]}
    assert 0 < by_job["skewed-join"]["wasted_core_hours"] < by_job["skewed-join"]["core_hours"]
    assert by_job["sql-syntax"]["wasted_core_hours"] == 0
    worst = fleet.get("jobs", sort="failures")["items"][0]
    assert (worst["job"], worst["failures"], worst["wasted_core_hours"]) == (
        HOSTILE,
        2,
        worst["core_hours"],
    )


def test_a_browser_goes_from_the_fleet_to_a_regression_and_a_report(fleet, browser):
    page, troubles = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.on("request", lambda sent: sent.url.startswith(fleet.url) or troubles.append(sent.url))
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda trouble: troubles.append(trouble))

    def follow(name, picture):
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_load_state()
        assert page.locator("img").count() == 0
        for width in (420, 1280):
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{picture}.png", full_page=True)

    page.goto(fleet.url)
    follow("30 days", "fleet")
    expect(page.get_by_role("heading", name="Slow hosts")).to_be_visible()
    follow("orders-*", "job")
    expect(page.get_by_role("heading", name="Regression")).to_be_visible()
    assert page.locator("svg").first.locator("circle").count() == 16
    follow(application_id(98), "run")
    expect(page.locator("#verdict")).to_contain_text("missed-broadcast")
    follow("Runs", "runs")
    follow("Failed", "failed")
    assert page.locator("tbody tr").count() == 2
    follow(HOSTILE, "hostile")
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    follow("Sources", "sources")
    follow("Live", "live")
    assert troubles == []
