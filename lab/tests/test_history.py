"""The server's Delta tables, read by Python's deltalake. The runs are copies of real logs."""

import io
import json
import os
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pyarrow as pa
from buckets import keys, running_minio
from deltalake import DeltaTable, write_deltalake
from fleets import HOUR_MS, assert_whole_and_single, copy_of, drop, rows

from sparklab.binary import SERVER
from sparklab.copies import application_id
from sparklab.fleet import Server
from sparklab.processes import wait_until

JOB = "skewed-join"
FOLDERS = ["--logs", "logs", "--store", "store"]
RANDOM_KILLS = 50
# The others come as soon as `stages` has a commit, which `runs` then lacks.
KILLS = RANDOM_KILLS + 5


def operations(table):
    return [commit["operation"] for commit in DeltaTable(table).history()]


def test_killing_it_at_random_points_loses_and_duplicates_nothing(cli, tmp_path):
    """Each life gets a new log, and ends at a random time after it begins to write."""
    chance, applications, cut_short = random.Random(9), [], 0
    store = tmp_path / "store"

    def writings():
        patterns = ["**/*.parquet", "**/*.json"] if life < RANDOM_KILLS else ["stages/*/*.json"]
        return sum(len(list(store.glob(pattern))) for pattern in patterns)

    for life in range(KILLS):
        log = drop(tmp_path / "logs", JOB, life, hours_ago=48 + life % 3)
        subprocess.run(["touch", "-d", "1 minute ago", log], check=True)
        applications.append(log.name)
        before = writings()
        server = Server(tmp_path, *FOLDERS, "--compact-after", "1s")
        try:
            deadline = time.monotonic() + 60
            while writings() == before and time.monotonic() < deadline:
                assert server.process.poll() is None, server.log.read_text()
                time.sleep(0.002)
            time.sleep(chance.expovariate(1 / 0.12) if life < RANDOM_KILLS else 0)
        finally:
            server.kill()
        assert "cannot" not in server.log.read_text()
        has_runs = (store / "runs/_delta_log/00000000000000000001.json").exists()
        cut_short += not has_runs or len(rows(store, "runs")) < len(applications)
    with Server(tmp_path, *FOLDERS, "--compact-after", "1s") as server:
        server.await_metric("runs", KILLS)
        assert wait_until(lambda: "OPTIMIZE" in operations(store / "stages"), 60)
        for application in applications:
            assert (
                server.get("diagnostic/rootcause", jobId=application)["application"]["id"]
                == application
            )
    example = cli.report(log)
    assert_whole_and_single(store, applications, example)
    orphans = len(rows(store, "stages")) // example["application"]["stages"] - KILLS
    print(f"{cut_short} kills came before the run's commit, and orphaned {orphans} sets of rows")
    # Otherwise the kills missed the gap between the tables' commits.
    assert orphans > 0


def test_two_writers_on_s3_store_each_run_once(cli, tmp_path):
    (tmp_path / "minio").mkdir()
    with running_minio(tmp_path / "minio") as (address, client):
        client.make_bucket("spark")
        arguments = [
            "--logs",
            "s3://spark/events",
            "--store",
            "s3://spark/history",
            "--compact-after",
            "1s",
        ]
        with (
            Server(tmp_path, *arguments, **keys(address)) as one,
            Server(tmp_path, *arguments, **keys(address)) as other,
        ):

            def upload(server, numbers):
                return [server.ask("/api/upload", copy_of(JOB, number))[0] for number in numbers]

            for number in range(6):
                log = copy_of(JOB, number)
                client.put_object(
                    "spark", f"events/{application_id(number)}", io.BytesIO(log), len(log)
                )
            # Both are sent some of the same runs at the same time, and each some of its own.
            with ThreadPoolExecutor() as pool:
                sent = pool.map(upload, [one, other], [[6, 7, 8, 9, 10, 12], [6, 7, 8, 9, 11, 13]])
                assert list(sent) == [[200] * 6] * 2
            options = keys(address) | {"AWS_ALLOW_HTTP": "true", "AWS_REGION": "us-east-1"}

            def is_compacted():
                return (
                    len(DeltaTable("s3://spark/history/runs", storage_options=options).file_uris())
                    < 7
                )

            for server in (one, other):
                server.await_metric("runs", 14)
                assert wait_until(is_compacted, 60)
                for number in range(14):
                    server.get("diagnostic/rootcause", jobId=application_id(number))
                assert "cannot" not in server.log.read_text()
        example = cli.report(drop(tmp_path / "logs", JOB, 0))
        assert_whole_and_single(
            "s3://spark/history", map(application_id, range(14)), example, options
        )


def test_two_writers_race_for_the_same_logs_on_disk(cli, tmp_path):
    logs = [drop(tmp_path / "logs", JOB, 0)]
    one, other = (Server(tmp_path, *FOLDERS, "--compact-after", "1s") for _ in range(2))
    with one, other:
        for number in range(1, 40):
            logs.append(drop(tmp_path / "logs", JOB, number))
            time.sleep(0.2)
        for server in (one, other):
            server.await_metric("runs", len(logs))
            assert server.metric("problems") == 0
    assert_whole_and_single(tmp_path / "store", [log.name for log in logs], cli.report(logs[0]))


def test_tables_are_partitioned_checkpointed_and_trimmed_only_when_asked(tmp_path):
    store = tmp_path / "store"
    with Server(tmp_path, "--store", store) as server:
        for number in range(22):
            assert (
                server.ask(
                    "/api/upload", copy_of(JOB, number, hours_ago=48 if number else 24 * 40)
                )[0]
                == 200
            )
        report = server.get("diagnostic/rootcause", jobId=application_id(5))
    table = DeltaTable(store / "runs")
    assert table.metadata().partition_columns == ["start_date", "start_hour"]
    assert table.metadata().configuration["sparkwhy.format"] == "1"
    assert list(store.glob("runs/_delta_log/*.checkpoint.parquet"))
    [run] = [row for row in rows(store, "runs") if row["application_id"] == application_id(5)]
    started = datetime.fromisoformat(report["application"]["started_at"]).astimezone(UTC)
    assert (run["started_at"], run["start_date"], run["start_hour"]) == (
        started,
        started.date(),
        started.hour,
    )
    assert json.loads(run["report"]) == report

    written = set(store.glob("*/start_date=*/*/*.parquet"))
    with Server(tmp_path, "--store", store, "--compact-after", "1s") as server:
        assert wait_until(lambda: "OPTIMIZE" in operations(store / "findings"), 60)
        assert server.get("diagnostic/rootcause", jobId=application_id(5)) == report
        assert server.metric("runs") == 22
    assert all(file.exists() for file in written)

    with Server(
        tmp_path, "--store", store, "--compact-after", "1s", "--keep", "30d", "--vacuum-after", "1s"
    ) as server:
        assert wait_until(lambda: sum(file.exists() for file in written) <= 12, 60)
        assert server.metric("runs") == 21
        assert server.ask(f"/api/diagnostic/rootcause?jobId={application_id(0)}")[0] == 404
        assert server.get("diagnostic/rootcause", jobId=application_id(5)) == report
    assert application_id(0) not in {row["application_id"] for row in rows(store, "stages")}


def test_a_standbys_vacuum_keeps_what_another_server_wrote(cli, tmp_path):
    upkeep = ["--store", "store", "--compact-after", "2s", "--vacuum-after", "1h"]
    with Server(tmp_path, *upkeep) as one, Server(tmp_path, *upkeep) as other:
        with Server(tmp_path, "--store", "store") as writer:
            for number in range(6):
                assert writer.ask("/api/upload", copy_of(JOB, number))[0] == 200
        orphan = next(tmp_path.glob("store/findings/*/start_hour=*")) / "orphan.parquet"
        orphan.touch()
        for file in tmp_path.glob("store/*/*/*/*.parquet"):
            os.utime(file, (time.time() - 7200,) * 2)
        assert wait_until(
            lambda: not orphan.exists() and "OPTIMIZE" in operations(tmp_path / "store/findings"),
            30,
        )
        assert one.metric("problems") + other.metric("problems") == 0
    example = cli.report(drop(tmp_path / "logs", JOB, 0))
    assert_whole_and_single(tmp_path / "store", map(application_id, range(6)), example)


def test_the_saved_index_may_be_stale_or_damaged(tmp_path):
    for number in range(205):
        drop(tmp_path / "logs", "sql-syntax", number, hours_ago=number + 48)
    index = tmp_path / "store/index.parquet"
    with Server(tmp_path, *FOLDERS, "--compact-after", "1s") as server:
        server.await_metric("runs", 205)
        assert wait_until(index.exists, 60)
        server.ask("/api/upload", copy_of(JOB, 205))
        runs = server.get("runs", limit=1000)
    for spoil in (lambda: None, lambda: index.write_bytes(index.read_bytes()[:5000])):
        spoil()
        with Server(tmp_path, "--store", "store") as server:
            assert server.get("runs", limit=1000) == runs
            assert server.get("diagnostic/rootcause", jobId=application_id(77))["application"][
                "id"
            ] == application_id(77)


def test_a_later_format_and_anothers_table_are_refused(tmp_path):
    for name, properties, words in [
        ("later", {"sparkwhy.format": "2"}, "upgrade sparkwhy"),
        ("other", {}, "not sparkwhy's"),
    ]:
        DeltaTable.create(
            tmp_path / name / "runs",
            pa.schema([("id", pa.int64())]),
            configuration=properties,
            raise_if_key_not_exists=False,
        )
        ran = subprocess.run(
            [SERVER, "--store", tmp_path / name, "--listen", "0"],
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert (ran.returncode, words in ran.stderr) == (2, True), ran.stderr
        assert [path.name for path in (tmp_path / name).iterdir()] == ["runs"]


def test_a_tables_history_times_its_job(tmp_path):
    """The first table's merge is real. The second's commits are constructed, as Spark's are."""
    orders, sales = tmp_path / "orders", tmp_path / "sales"
    some = pa.table({"id": [1, 2, 3]})
    write_deltalake(orders, some)
    merged = (
        DeltaTable(orders).merge(some, "s.id = t.id", "s", "t").when_matched_update_all().execute()
    )
    (sales / "_delta_log").mkdir(parents=True)
    for day in range(20):
        metrics = {
            "executionTimeMs": str((600 if day < 14 else 1500) * 1000 + day),
            "numSourceRows": "9",
        }
        at = int(time.time() * 1000) - (20 - day) * 24 * HOUR_MS
        commit = {
            "commitInfo": {
                "timestamp": at,
                "operation": "MERGE",
                "job": {"jobName": f"load-2026-12-{day + 1:02}"},
                "operationMetrics": metrics,
            }
        }
        (sales / f"_delta_log/{day:020}.json").write_text(
            json.dumps(commit, separators=(",", ":")) + "\n"
        )
    with Server(tmp_path, "--store", "store", "--table", orders, "--table", sales) as server:
        server.await_metric("runs", 21)
        [real] = server.get("trends", job=f"MERGE of {orders}")["runs"]
        assert real["duration_ms"] == merged["execution_time_ms"]
        [shift] = server.get("trends", job=f"MERGE of {sales} by load-*")["shifts"]
        assert shift["is_regression"]
        assert shift["first"]["application_id"].startswith(f"{sales}@14-")
        assert server.ask(f"/run?jobId={shift['first']['application_id']}")[0] == 200
