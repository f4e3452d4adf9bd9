"""`sparkwhy watch` and the listener, on real Spark and a real Prometheus."""

import json
import re
import signal
import subprocess

import pytest
from watching import (
    MONITORING,
    PATIENCE,
    PROMETHEUS,
    build_listener,
    free_port,
    get,
    lab_of,
    listening,
    marked,
    start_prometheus,
)

from sparklab.job import LAB
from sparklab.processes import send, wait_until

TOKEN, PASSWORD = "listener-token-4471", "warehouse-pass-9902"


@pytest.fixture(scope="module")
def jar():
    return build_listener()


def of_rule(rule):
    return lambda line: line["finding"]["rule"] == rule


def make_certificate(folder):
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=receiver"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(request, check=True, capture_output=True)
    return certificate, key


def test_a_deadlock_is_named_over_tls_and_alerts_prometheus_and_a_webhook(jar, webhook, cli):
    hook, posts = webhook
    with lab_of("3.5.10") as lab:
        port, metrics = free_port(), f"127.0.0.1:{free_port()}"
        certificate, key = make_certificate(lab.folder)
        outlets = ["--metrics", metrics, "--webhook", hook]
        watch = lab.watch(
            "--listen",
            port,
            "--tls-cert",
            certificate,
            "--tls-key",
            key,
            *outlets,
            SPARKWHY_TOKEN=TOKEN,
        )
        ask = start_prometheus(lab, metrics)
        conf = {
            "spark.plugins": "sparkwhy.Plugin",
            "spark.sparkwhy.token": TOKEN,
            "spark.sparkwhy.certificate": str(certificate),
            "spark.cores.max": "2",
            "spark.shop.password": PASSWORD,
        }
        driver = lab.submit("Troubles.java", "deadlock", **listening(jar, port, "https", **conf))

        raised = watch.first("finding")
        finding, place = raised["finding"], marked("Troubles.java", "deadlock")
        assert (finding["cause"], finding["confidence"]) == ("stuck-task", "high")
        # The JVM reports a thread that waits for a lock on that line or on the next.
        assert finding["location"] in (place, place | {"line": place["line"] + 1})
        assert watch.seconds_to(raised) < 30
        assert driver.poll() is None

        assert wait_until(
            lambda: ask(
                'ALERTS{alertname="SparkCriticalFinding",alertstate="firing",cause="stuck-task"}'
            ),
            30,
        )
        page = get(f"http://{metrics}/metrics")
        subprocess.run(
            [PROMETHEUS / "promtool", "check", "metrics"], input=page, text=True, check=True
        )
        assert page.count("# TYPE") >= 17
        for panel in json.loads((MONITORING / "dashboard.json").read_text())["panels"]:
            for target in panel["targets"]:
                assert ask(
                    target["expr"].replace("$application", ".+").replace("$__rate_interval", "1m")
                ), target
        assert wait_until(lambda: posts, 10)
        assert [post["finding"]["cause"] for post in posts] == ["stuck-task"]

        driver.terminate()
        assert watch.diagnosis()["findings"][0]["cause"] == "stuck-task"
        driver.wait(PATIENCE)
        afterwards = cli.report(lab.event_log(), lab.folder / "sparkwhy-captures")["findings"][0]
        assert (afterwards["cause"], afterwards["location"]) == ("stuck-task", finding["location"])
        assert not re.search(f"{TOKEN}|{PASSWORD}", watch.output.read_text() + page)


def test_a_heavy_writer_the_drivers_chores_and_a_spinning_udf_are_found_by_rest_alone():
    with lab_of("4.3.0") as lab:
        driver = lab.submit("Troubles.java", "lopsided", "pause", "list", "plan", "spin")
        watch = lab.watch_ui("--heap-histograms")
        writer = watch.first("capture", lambda line: "of shuffle" in line["text"])
        assert "Troubles.attach" in (lab.folder / writer["file"]).read_text()

        pause = watch.first("finding", of_rule("driver-samples"))["finding"]
        assert (pause["cause"], pause["location"]) == (
            "driver-bound",
            marked("Troubles.java", "pause"),
        )

        # A new watch samples the idle driver at once, where the first would wait its turn.
        for step, cause, doing in [
            ("list", "slow-listing", "listing files"),
            ("plan", "driver-bound", "planning a query"),
        ]:
            lab.end_step()
            newcomer = lab.watch_ui("--captures", step)
            chore = newcomer.first("finding", of_rule("driver-samples"))["finding"]
            assert (chore["cause"], chore["location"]) == (cause, marked("Troubles.java", step))
            assert doing in chore["summary"]
            newcomer.process.kill()

        lab.end_step()
        raised = watch.first("finding", lambda line: line["finding"]["side"] == "executor")
        assert raised["finding"]["cause"] == "slow-udf"
        assert raised["finding"]["location"] == marked("Troubles.java", "spin")
        assert watch.seconds_to(raised) < 30
        assert driver.poll() is None
        capture = watch.first("capture", lambda line: line["executor"] != "driver")
        assert re.search(
            r"^ +1: +\d+ +\d+ ", (lab.folder / capture["file"]).read_text(), re.MULTILINE
        )

        watch.process.send_signal(signal.SIGINT)
        report = watch.diagnosis()
        assert raised["finding"]["fingerprint"] in [
            one["fingerprint"] for one in report["findings"]
        ]
        longest = report["longest_stages"][0]
        assert longest["id"] == raised["finding"]["stages"][0]["id"]
        assert longest["duration_ms"] >= 15_000


def test_a_release_that_spins_in_python_is_named_and_rolled_back_once(jar, cli):
    with lab_of("3.5.10") as lab:
        port, baseline = free_port(), lab.folder / "baseline.toml"
        baseline.write_text(
            cli.run("baseline", *(LAB / "reruns/store-revenue").glob("run-*")).stdout
        )
        watch = lab.watch("--listen", port)
        conf = {"spark.extraListeners": "sparkwhy.Listener", "spark.app.name": "store-revenue"}
        driver = lab.submit("spinning_udf.py", **listening(jar, port, **conf))
        rollback = 'echo "$SPARKWHY_REASON" >> undone'
        gate = lab.watch_ui("--baseline", baseline, "--rollback", rollback, "--no-captures")
        raised = watch.first("finding")
        finding = raised["finding"]
        assert (finding["cause"], finding["location"]) == (
            "slow-udf",
            marked("spinning_udf.py", "action"),
        )
        assert "steps_to_one" in finding["operator"]
        assert "tracebackDump" not in str(finding["fix"]), "Spark 3.5 has no such setting"
        assert watch.seconds_to(raised) < 30

        assert gate.diagnosis(status=1)["application"]["outcome"] == "incomplete"
        judgement = gate.first("gate")["judgement"]
        assert judgement["reason"].startswith("Run time is")
        assert judgement["rollback_succeeded"]
        assert (lab.folder / "undone").read_text() == judgement["reason"] + "\n"
        assert driver.poll() is None


def test_the_line_inside_a_python_function_is_named_from_the_executors_log(cli):
    with lab_of("4.3.0") as lab:
        conf = {
            "spark.python.worker.tracebackDumpIntervalSeconds": "2",
            # Importing Arrow makes every first task long, and so the stuck one late to stand out.
            "spark.sql.execution.pythonUDF.arrow.enabled": "false",
        }
        driver = lab.submit("spinning_udf.py", **conf)
        watch = lab.watch_ui("--fetch-logs")
        raised = watch.first("finding", of_rule("overdue-task"))
        finding, loop = raised["finding"], marked("spinning_udf.py", "loop")
        in_the_loop = (loop, loop | {"line": loop["line"] + 1})
        assert (finding["cause"], finding["location"] in in_the_loop) == ("slow-udf", True)
        assert "steps_to_one" in finding["summary"]
        assert watch.seconds_to(raised) < 30

        driver.terminate()
        driver.wait(PATIENCE)
        for evidence in (lab.folder / "sparkwhy-captures", "--fetch-logs"):
            assert cli.report(lab.event_log(), evidence)["findings"][0]["location"] in in_the_loop


def test_a_healthy_job_raises_nothing_and_every_source_ends_as_diagnose_does(jar, cli):
    with lab_of("4.3.0") as lab:
        port = free_port()
        by_listener = lab.watch("--listen", port)
        conf = {
            "spark.plugins": "sparkwhy.Plugin",
            "spark.eventLog.compress": "true",
            "spark.eventLog.rolling.enabled": "true",
        }
        driver = lab.submit("Troubles.java", "healthy", **listening(jar, port, **conf))
        by_rest, by_log = lab.watch_ui(), lab.watch(lab.event_log())
        assert driver.wait(PATIENCE) == 0
        of_file = cli.report(lab.event_log())
        assert by_rest.diagnosis() == by_log.diagnosis() == of_file
        heard = by_listener.diagnosis()
        assert [
            heard[part] for part in ("application", "longest_stages", "conf", "input_problems")
        ] == [of_file[part] for part in ("application", "longest_stages", "conf", "input_problems")]
        assert [one["summary"] for one in heard["findings"]] == [
            one["summary"] for one in of_file["findings"]
        ]
        assert by_rest.first("stage", lambda line: line["status"] == "succeeded")["succeeded"] == 8
        assert by_listener.alerts() == by_rest.alerts() == by_log.alerts() == []


def test_a_frozen_executor_falls_below_60_and_a_lost_receiver_does_no_harm(jar):
    with lab_of("3.5.10") as lab:
        port = free_port()
        first = lab.watch("--listen", port)
        conf = {
            "spark.extraListeners": "sparkwhy.Listener",
            "spark.scheduler.listenerbus.eventqueue.eventLog.capacity": "1",
        }
        driver = lab.submit("Troubles.java", "steady", **listening(jar, port, **conf))
        by_rest = lab.watch_ui()
        first.first("stage", lambda line: line["status"] == "succeeded")
        assert first.first("finding")["finding"]["cause"] == "driver-overloaded"
        assert by_rest.first("finding")["finding"]["cause"] == "driver-overloaded"

        first.process.kill()
        by_rest.first("stage", lambda line: line["stage"]["id"] == 3)
        second = lab.watch("--listen", port)
        assert second.first("gap")["lost_events"] > 0
        assert second.first("application")["name"] == "troubles"

        frozen = [lab.cluster.executors()["1"]]
        send(signal.SIGSTOP, frozen)
        for watch in (second, by_rest):
            ailing = watch.first("health", lambda line: line["alert"])
            assert (ailing["executor"], ailing["score"] < 60) == ("1", True)
            assert ailing["penalties"]["silence"] > 40
        send(signal.SIGCONT, frozen)

        second.process.send_signal(signal.SIGSTOP)
        lab.end_step()
        assert driver.wait(PATIENCE) == 0


def test_the_listener_sends_numbered_redacted_events_with_zones(jar, serve, cli):
    batches = []

    def take(request):
        lines = request.rfile.read(int(request.headers["Content-Length"])).splitlines()
        batches.append((int(request.headers["Sparkwhy-First"]), lines))
        request.reply(200)

    with lab_of("3.5.10") as lab:
        conf = {"spark.plugins": "sparkwhy.Plugin", "spark.shop.password": PASSWORD}
        port = serve(take).split(":")[1]
        assert (
            lab.submit("Troubles.java", "healthy", **listening(jar, port, **conf)).wait(PATIENCE)
            == 0
        )
        sent = []
        for first, lines in batches:
            assert first == len(sent) + 1
            sent += lines
        heard = lab.folder / "heard"
        heard.write_bytes(b"\n".join(sent))
        assert "spark.shop.password" in heard.read_text()
        assert PASSWORD not in heard.read_text()
        for table in ("stages", "plan"):
            assert without_peaks(cli.report(table, heard)) == without_peaks(
                cli.report(table, lab.event_log())
            )
        assert (
            "from zone-of-worker-1 to zone-of-worker-2" in cli.run(heard, "--format", "html").stdout
        )


def without_peaks(rows):
    """Heartbeats add to them."""
    return [row | {"peakExecutorMetrics": None} for row in rows]
