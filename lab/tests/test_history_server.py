"""sparkwhy's stages, quantiles and executors equal those of a real History Server, exactly."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from sparklab.binary import SPARKWHY
from sparklab.history_server import RETAIN_EVERYTHING, history_server

ROOT = Path(__file__).resolve().parents[2]
RECORDINGS = ROOT / "lab" / "recordings"
PUBLIC = ROOT.parent / "shared" / "public" / "eventlogs"

QUANTILES = "0,0.05,0.25,0.5,0.75,0.95,1"
ORDINARY_STAGES_SAMPLED = 12
MISMATCHES_SHOWN = 40
ABSENT = "(absent)"

# Beside these, every number in the server's answer is compared.
STAGE_TEXTS = {"status", "submissionTime", "firstTaskLaunchedTime", "completionTime"}
STAGE_NUMBERS_IGNORED = {"shuffleMergersCount", "resourceProfileId"}
EXECUTOR_FIELDS = {
    *("hostPort", "isActive", "addTime", "removeTime", "removeReason"),
    *("totalCores", "maxTasks", "maxMemory"),
    *("activeTasks", "failedTasks", "completedTasks", "totalTasks"),
    *("totalDuration", "totalGCTime", "totalInputBytes", "totalShuffleRead", "totalShuffleWrite"),
}

ENDS_WITHOUT_START = "a task lacks its start: the server drops its metrics and shows -1 running"
NOT_FOR_THE_SERVER = {
    "slim-medium/events.json": "the server stops at the first ExecutorMetricsUpdate of Spark 1.x",
    "slim-metrics/events.json": "no ApplicationStart, so never listed",
    "spark-rapids-tools/incorrect_app_status_eventlog.zstd": "no ApplicationStart either",
    "spark-rapids-tools/malformed_json_eventlog.zstd": "the server stops at the broken line",
    "apache-spark/app-20200706201101-0003": (
        "edited to hold push metrics under a key that 4.3.0 ignores; "
        "Spark's expectation files count them, and the Rust tests compare with those"
    ),
    "sparkscope/app-20231025121456-0004-eventLog-error-no-env-update": ENDS_WITHOUT_START,
    "sparkscope/app-20231025121456-0004-eventLog-running-incomplete": ENDS_WITHOUT_START,
}


def single_file_public_logs():
    for path in sorted(PUBLIC.rglob("*")):
        name = path.relative_to(PUBLIC).as_posix()
        rolled = (
            path.parent.name.startswith("eventlog_v2_") or path.parent.name == "db_sim_eventlog"
        )
        archive = path.suffix in {".zip", ".tgz"}
        if path.is_file() and not (rolled or archive or name in NOT_FOR_THE_SERVER):
            yield name, path


RECORDED_LOGS = {path.parent.name: path for path in sorted(RECORDINGS.glob("*/eventlog.zst"))}
PUBLIC_LOGS = dict(single_file_public_logs())
LOGS = RECORDED_LOGS | PUBLIC_LOGS

# The scope makes one log's tests run together, so that the server loads it once.
for_every_log = pytest.mark.parametrize("name", LOGS, scope="module")


@dataclass
class Application:
    id: str
    rest_path: str
    ended: bool


def decompressed(log):
    # With --force, zstd passes plain files through.
    command = ["zstd", "--decompress", "--stdout", "--force", log]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def copy_for_server(log, application_id, folder):
    """Under a new id, because many public logs share theirs and the server would merge them."""
    content = re.sub(
        rb'("App ID" ?: ?")[^"]*', rb"\g<1>" + application_id.encode(), decompressed(log), count=1
    )
    attempt = re.search(rb'"App Attempt ID" ?: ?"([^"]*)', content)
    ended = b'"SparkListenerApplicationEnd"' in content
    # The server forgives a cut-off last line only in a file that is named as in progress.
    (folder / (application_id + ("" if ended else ".inprogress"))).write_bytes(content)
    rest_path = f"applications/{application_id}" + (f"/{attempt[1].decode()}" if attempt else "")
    return Application(application_id, rest_path, ended)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("history")


@pytest.fixture(scope="module")
def applications(folder):
    return {
        name: copy_for_server(log, f"app-{number}", folder)
        for number, (name, log) in enumerate(LOGS.items())
    }


@pytest.fixture(scope="module")
def spark(folder, applications):
    """`spark(name, path)` is the server's answer about one log."""
    ids = [application.id for application in applications.values()]
    # Each application that the server holds slows the loading of the next.
    settings = RETAIN_EVERYTHING | {"spark.history.retainedApplications": "2"}
    with history_server("4.3.0", folder, ids, settings=settings) as server:
        yield lambda name, path: server.get(f"{applications[name].rest_path}/{path}")


def sparkwhy(name, *arguments):
    command = [SPARKWHY, *arguments, "--format", "json", LOGS[name]]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def stages_that_ran(spark, name):
    return [s for s in spark(name, "stages") if s["status"] not in {"SKIPPED", "PENDING"}]


def stage_label(stage):
    return f"stage {stage['stageId']}.{stage['attemptId']}"


def executor_label(executor):
    return f"executor {executor['id']}"


def by_label(items, label, fields):
    labelled = {label(item): fields(item) for item in items}
    assert len(labelled) == len(items), f"repeats among {[label(item) for item in items]}"
    return labelled


def differences(ours, theirs, path=()):
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in theirs | ours:
            yield from differences(ours.get(key, ABSENT), theirs.get(key, ABSENT), (*path, key))
    elif ours != theirs:
        ours, theirs = ("(present)" if isinstance(side, dict) else side for side in (ours, theirs))
        yield f"{path[0]}  {'.'.join(path[1:])}  ours={ours!r}  Spark's={theirs!r}"


def assert_equal(name, ours, theirs):
    if found := [f"{name}  {difference}" for difference in differences(ours, theirs)]:
        pytest.fail("\n".join([f"{len(found)} mismatches", *found[:MISMATCHES_SHOWN]]), False)


def pick(item, fields):
    # The server leaves out what has no value, which is the same as null.
    return {field: item[field] for field in sorted(fields) if item.get(field) is not None}


def test_recordings_have_failed_speculative_and_resubmitted_tasks():
    kinds = set()
    for log in RECORDED_LOGS.values():
        for line in decompressed(log).splitlines():
            if line.startswith(b'{"Event":"SparkListenerTaskEnd"'):
                event = json.loads(line)
                kinds.add(event["Task End Reason"]["Reason"])
                if event["Task Info"]["Speculative"]:
                    kinds.add("Speculative")
    assert {"ExceptionFailure", "Speculative", "Resubmitted"} <= kinds


def test_public_logs_are_at_hand():
    assert PUBLIC_LOGS, f"no event logs in {PUBLIC}"
    assert [name for name in NOT_FOR_THE_SERVER if not (PUBLIC / name).is_file()] == []


@for_every_log
def test_stage_counts_and_totals(spark, name):
    theirs = stages_that_ran(spark, name)
    numbers = {field for stage in theirs for field, value in stage.items() if type(value) is int}
    fields = (numbers - STAGE_NUMBERS_IGNORED) | STAGE_TEXTS

    def compared(stages):
        return by_label(stages, stage_label, lambda stage: pick(stage, fields))

    assert_equal(name, compared(sparkwhy(name, "stages")), compared(theirs))


def sampled_stage_ids(stages):
    """Every stage where something went wrong, and an even spread of the rest."""
    troubled = {
        stage["stageId"]
        for stage in stages
        if stage["numFailedTasks"]
        or stage["numKilledTasks"]
        or stage["attemptId"]
        or stage["status"] != "COMPLETE"
    }
    ordinary = sorted({stage["stageId"] for stage in stages} - troubled)
    return troubled | set(ordinary[:: len(ordinary) // ORDINARY_STAGES_SAMPLED + 1])


@for_every_log
def test_task_quantiles(spark, name):
    def our_summary(stage):
        return stage.get("taskMetricsDistributions", ABSENT)

    def their_summary(stage):
        path = f"stages/{stage['stageId']}/{stage['attemptId']}/taskSummary?quantiles={QUANTILES}"
        return spark(name, path) or ABSENT

    stages = stages_that_ran(spark, name)
    ids = sampled_stage_ids(stages)
    ours = [
        attempt
        for stage_id in sorted(ids)
        for attempt in sparkwhy(name, "stages", "--stage", str(stage_id), "--quantiles", QUANTILES)
    ]
    theirs = [stage for stage in stages if stage["stageId"] in ids]
    assert_equal(
        name, by_label(ours, stage_label, our_summary), by_label(theirs, stage_label, their_summary)
    )


@for_every_log
def test_executors(spark, applications, name):
    def fields_of(executor):
        fields = pick(executor, EXECUTOR_FIELDS)
        if executor["id"] == "driver" and not applications[name].ended:
            # The server counts from the application's start to the moment of the request.
            fields.pop("totalDuration", None)
        peaks = executor.get("peakMemoryMetrics") or {}
        return fields | {"peakMemoryMetrics": {key: peak for key, peak in peaks.items() if peak}}

    assert_equal(
        name,
        by_label(sparkwhy(name, "executors"), executor_label, fields_of),
        by_label(spark(name, "allexecutors"), executor_label, fields_of),
    )
