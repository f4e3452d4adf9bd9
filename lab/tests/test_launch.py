"""`sparkwhy run` and `tune` around the real spark-submit, in local mode."""

import json
import subprocess

import pytest

from sparklab.binary import SPARKWHY
from sparklab.releases import VERSIONS, spark_home
from sparklab.workspace import workspace

COLLECT = """
from pyspark.sql import SparkSession
spark = SparkSession.builder{}.getOrCreate()
print("rows", len(spark.range(0, 200_000, 1, 8).selectExpr("sha(string(id))").collect()))
spark.stop()
"""
GROUP = """
from pyspark.sql import SparkSession
spark = SparkSession.builder.config("spark.sql.adaptive.enabled", "false").getOrCreate()
spark.range(0, 100_000, 1, 2).selectExpr("id % 5000 AS k").groupBy("k").count().collect()
spark.stop()
"""
TIGHT = ["--conf", "spark.driver.maxResultSize=1m"]


def supervise(version, source, ours, theirs):
    with workspace(version) as launcher:
        folder = launcher.folder
        (folder / "job.py").write_text(source)
        submit = [spark_home(version) / "bin" / "spark-submit", "--master", "local[2]"]
        submit += ["--conf", "spark.ui.enabled=false", *theirs, "job.py"]
        command = [SPARKWHY, *ours, "--format", "json", "-o", "result.json", "--", *submit]
        try:
            status = launcher.start(command, folder / "output").wait(600)
        except subprocess.TimeoutExpired:
            pytest.fail((folder / "output").read_text()[-2000:])
        result = json.loads((folder / "result.json").read_text())
        return status, result, (folder / "output").read_text()


@pytest.mark.parametrize("version", VERSIONS)
def test_one_retry_cures_a_tight_limit(version):
    status, result, output = supervise(version, COLLECT.format(""), ["run", "--retry", "2"], TIGHT)
    assert [attempt["exit_status"] for attempt in result["attempts"]] == [1, 0]
    assert result["attempts"][0]["cause"] == "collect-too-large"
    assert (status, result["application"]["tasks"], result["overridden"]) == (0, 8, [])
    assert "rows 200000" in output


def test_a_setting_in_the_code_is_noticed_and_not_retried():
    source = COLLECT.format('.config("spark.driver.maxResultSize", "2m")')
    status, result, _ = supervise(VERSIONS[-1], source, ["run", "--retry", "2"], TIGHT)
    assert (status, len(result["attempts"])) == (1, 1)
    assert result["overridden"] == [
        {"key": "spark.driver.maxResultSize", "submitted": "1m", "in_force": "2m"}
    ]


def test_a_value_that_stops_the_launcher_is_cured():
    flags = ["--driver-memory", "1.5g"]
    status, result, _ = supervise(VERSIONS[0], COLLECT.format(""), ["run", "--retry", "1"], flags)
    assert (status, result["attempts"][-1]["conf"]) == (0, {"spark.driver.memory": "1536m"})


def test_tune_tries_the_diagnosis_and_repeats_it():
    flags = ["--conf", "spark.sql.shuffle.partitions=6000"]
    status, result, _ = supervise(VERSIONS[0], GROUP, ["tune", "--runs", "5"], flags)
    tried = [trial["conf"].get("spark.sql.shuffle.partitions") for trial in result["trials"]]
    assert (status, tried) == (0, [None, "4", "4", "4", None])
    assert all(trial["score"] for trial in result["trials"])
