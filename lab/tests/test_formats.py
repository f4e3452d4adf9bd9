"""sparkwhy reads the event logs that real Spark writes, in every codec."""

import json
import subprocess

import pytest

from sparklab.binary import SPARKWHY
from sparklab.processes import await_log
from sparklab.releases import VERSIONS
from sparklab.tally import start_tally
from sparklab.workspace import workspace

TWO_ROUNDS_OF_SEVEN_TASKS = ["2", "7"]
TASKS_BY_STAGE = [(0, 7), (1, 3), (2, 7), (3, 3)]

pytestmark = pytest.mark.parametrize("version", VERSIONS)


def sparkwhy(command, log):
    return json.loads(subprocess.check_output([SPARKWHY, command, "--format", "json", log]))


def compressed_with(codec):
    return {"spark.eventLog.compress": "true", "spark.eventLog.compression.codec": codec}


def only_log(launcher, pattern):
    (log,) = launcher.folder.glob(f"events/[!.]{pattern}")
    return log


def diagnose_after_checking_stages(log):
    stages = sparkwhy("stages", log)
    assert sorted((each["stageId"], each["numCompleteTasks"]) for each in stages) == TASKS_BY_STAGE
    return sparkwhy("diagnose", log)


def check_finished_run(version, conf, pattern):
    with workspace(version) as launcher:
        status = start_tally(launcher, version, conf, TWO_ROUNDS_OF_SEVEN_TASKS).wait(timeout=300)
        assert status == 0, (launcher.folder / "driver.log").read_text()
        report = diagnose_after_checking_stages(only_log(launcher, pattern))
    assert report["input_problems"] == []
    assert report["application"]["outcome"] == "succeeded"


@pytest.mark.parametrize("codec", ["lz4", "snappy", "lzf", "zstd"])
def test_single_file(version, codec):
    check_finished_run(version, compressed_with(codec), f"*.{codec}")


def test_rolling_folder(version):
    conf = compressed_with("zstd") | {"spark.eventLog.rolling.enabled": "true"}
    check_finished_run(version, conf, "*_v2_*")


def test_killed_driver_leaves_an_incomplete_log(version):
    with workspace(version) as launcher:
        arguments = [*TWO_ROUNDS_OF_SEVEN_TASKS, "--linger"]
        driver = start_tally(launcher, version, compressed_with("zstd"), arguments)
        await_log(driver, launcher.folder / "driver.log", "all events logged")
        driver.kill()
        driver.wait()
        report = diagnose_after_checking_stages(only_log(launcher, "*.zstd.inprogress"))
    assert report["application"]["outcome"] == "incomplete"
