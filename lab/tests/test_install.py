"""The wheel and `cargo install`, from a git URL and outside the checkout; and the Python package.

Both are built without optimisation, and share the checkout's compiled dependencies.
"""

import json
import os
import shutil
import subprocess
import sys
import textwrap

import pytest
from playwright.sync_api import expect, sync_playwright

from sparklab.job import LAB, RECORDINGS
from sparklab.releases import VERSIONS, python_of
from sparklab.workspace import workspace

ROOT = LAB.parent
JOIN = RECORDINGS / "skewed-join"
BUILD = os.environ | {
    # Not the target folder, out of which `cargo install` would move the checkout's own binary.
    "CARGO_BUILD_BUILD_DIR": str(ROOT / "target"),
    "MATURIN_PEP517_ARGS": "--profile dev",
}
NO_RUST = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """Of a repository with the working tree's sources, committed or not."""
    copy = tmp_path_factory.mktemp("repository")
    shutil.copytree(
        ROOT, copy, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target", "lab", ".*")
    )
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "Copy"]):
        subprocess.run(["git", *arguments], cwd=copy, check=True, capture_output=True)
    return copy.as_uri()


@pytest.fixture(scope="module")
def wheel(git_url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-cache-dir", f"git+{git_url}"]
    subprocess.run(command, cwd=folder, env=BUILD, check=True)
    (only,) = folder.glob("*.whl")
    return only


@pytest.fixture(scope="module")
def package(wheel, tmp_path_factory):
    """A folder with the package alone, for interpreters that have pandas, Polars or PySpark."""
    folder = tmp_path_factory.mktemp("package")
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-index",
        "--target",
        folder,
        wheel,
    ]
    subprocess.run(install, check=True)
    return folder


@pytest.fixture
def python(package, tmp_path):
    def run(source):
        command = [sys.executable, "-c", "import sparkwhy\n" + textwrap.dedent(source)]
        environment = NO_RUST | {"PYTHONPATH": str(package), "TZ": "Asia/Tokyo"}
        ran = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
        )
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    return run


def assert_does_the_main_job(command, cli):
    def run(*arguments):
        return subprocess.run(
            [command, *arguments], cwd=cli.home, env=NO_RUST, capture_output=True, text=True
        )

    assert run(JOIN).stdout == cli.run(JOIN).stdout != ""
    assert [run(JOIN, "--fail-on", "warning").returncode, run("absent").returncode] == [1, 2]


def test_the_wheel_needs_no_rust_and_no_other_package(wheel, cli):
    assert "-cp310-abi3-" in wheel.name
    subprocess.run([sys.executable, "-m", "venv", cli.home / "venv"], check=True)
    bin_folder = cli.home / "venv" / "bin"
    subprocess.run(
        [bin_folder / "pip", "install", "-q", "--no-index", wheel], env=NO_RUST, check=True
    )
    assert_does_the_main_job(bin_folder / "sparkwhy", cli)
    script = (
        f"import sparkwhy; report = sparkwhy.diagnose({str(JOIN)!r}); print(report); report.stages"
    )
    ran = subprocess.run([bin_folder / "python", "-c", script], capture_output=True, text=True)
    assert ran.stdout == cli.run(JOIN).stdout
    assert "pip install 'sparkwhy[arrow]'" in ran.stderr


def test_cargo_installs_it(git_url, cli):
    install = [
        "cargo",
        "install",
        "--quiet",
        "--debug",
        "--locked",
        "--root",
        cli.home,
        "--git",
        git_url,
    ]
    subprocess.run([*install, "sparkwhy"], cwd=cli.home, env=BUILD, check=True)
    assert_does_the_main_job(cli.home / "bin" / "sparkwhy", cli)


def test_a_report_is_that_of_the_command(python, cli):
    printed = python(f"print(sparkwhy.diagnose({str(JOIN)!r}, anonymize=True).to_json())")
    assert json.loads(printed) == cli.report(JOIN, "--anonymize")


def test_tables_go_into_pandas_and_polars_and_join_across_runs(python):
    python(f"""
        import pathlib, pandas, polars, pyarrow
        recordings = pathlib.Path({str(RECORDINGS)!r})
        names = ["skewed-join", "healthy-sql", "small-heap-binary-files", "streaming", "sql-syntax"]
        reports = [sparkwhy.diagnose(recordings / name) for name in names]
        stages = pyarrow.concat_tables(report.stages for report in reports)
        findings = pyarrow.concat_tables(report.findings for report in reports)
        assert len(stages) == sum(report.application["stages"] for report in reports)
        skewed = reports[0].stages.to_pandas().set_index("stageId").loc[4]
        assert skewed.skewRatio > 5 and skewed.submissionTime.year == 2027
        first = polars.from_arrow(findings).row(0, named=True)
        assert (first["cause"], first["stages"]) == ("skewed-join", [dict(id=4, attempt=0)])
        assert {{pair["key"]: pair["value"] for pair in first["conf"]}} == reports[0].conf
        assert len(polars.from_arrow(stages)) == len(stages) and len(findings.to_pandas()) > 1
        assert reports[1].verdict is None and reports[2].verdict["cause"] == "heap-too-small"
        hidden = sparkwhy.diagnose(recordings / "small-heap-binary-files", anonymize=True).stages
        assert hidden["status"] == reports[2].stages["status"]
        assert "127.0.0" in str(reports[2].stages.to_pylist())
        assert "127.0.0" not in str(hidden.to_pylist())
        assert len(sparkwhy.diagnose(text="java.lang.StackOverflowError").stages) == 0
    """)


def test_options_and_mistakes(python):
    python(f"""
        import datetime, pytest
        join, healthy = {str(JOIN)!r}, {str(RECORDINGS / "healthy-sql")!r}
        assert len(sparkwhy.diagnose_all(join, healthy)) == 2
        one = sparkwhy.diagnose(join, healthy, app="app-20270102165742-0000")
        assert one.verdict["cause"] == "skewed-join"
        in_tokyo = datetime.datetime(2027, 1, 3, 1, 57, 48)
        assert sparkwhy.diagnose(join, since=in_tokyo).application["stages"] == 1
        for call, kind, words in [
            (lambda: sparkwhy.diagnose(join, healthy), sparkwhy.SparkwhyError, "diagnose_all"),
            (lambda: sparkwhy.diagnose("absent"), sparkwhy.SparkwhyError, "cannot read absent"),
            (lambda: sparkwhy.diagnose(join, since="soon"), sparkwhy.SparkwhyError, "a time"),
            (lambda: sparkwhy.diagnose(join, anonymise=True), TypeError, "anonymise"),
            (lambda: sparkwhy.diagnose(7), TypeError, "not int"),
        ]:
            with pytest.raises(kind, match=words):
                call()
    """)


def test_an_interrupt_ends_a_stalled_read_and_a_forked_child_is_refused(python):
    python(f"""
        import multiprocessing, os, signal, threading, pytest
        os.mkfifo("stalled")
        # A test run in the background inherits an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            sparkwhy.diagnose("stalled")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            with pytest.raises(sparkwhy.SparkwhyError, match="spawn"):
                pool.apply(sparkwhy.diagnose, [{str(JOIN)!r}])
    """)


def test_the_types_are_shipped_and_true(package, tmp_path):
    (tmp_path / "use.py").write_text(
        "import sparkwhy\nconf: int = sparkwhy.diagnose('a', sql=1).conf\n"
    )
    environment = os.environ | {"PYTHONPATH": str(package)}
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "use.py"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert '"dict[str, str]"' in checked.stdout
    assert "Found 1 error" in checked.stdout
    stubtest = [sys.executable, "-m", "mypy.stubtest", "--ignore-missing-stub", "sparkwhy._core"]
    subprocess.run(stubtest, cwd=tmp_path, env=environment, check=True)


def test_a_notebook_shows_the_page_and_its_links_stay_in_the_frame(python, tmp_path):
    cell = python(f"""
        from IPython.core.formatters import DisplayFormatter
        print(DisplayFormatter().format(sparkwhy.diagnose({str(JOIN)!r}))[0]["text/html"])
    """)
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8><h1>Notebook</h1>{cell}")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((tmp_path / "notebook.html").as_uri())
        frame = page.frame_locator("iframe")
        frame.get_by_role("link", name="Tasks of stage 4").first.click()
        expect(frame.locator("#stage-4")).to_be_in_viewport()
        expect(frame.locator("#verdict")).to_contain_text("skewed-join")


SESSION = """\
import json, os, sys, time, sparkwhy
from pyspark.sql import SparkSession
builder = SparkSession.builder.master("local[2]").config("spark.eventLog.dir", "events")
spark = builder.config("spark.eventLog.enabled", "true").appName("orders").getOrCreate()
groups = spark.range(1000).selectExpr("id % 7 AS k").groupBy("k").count()
with sparkwhy.record_call_sites():
    groups.count()
    groups.show()
    groups.write.parquet("out")
    groups.collect()
    groups.count()
time.sleep(10)
groups.count()
os.chdir("conf")
in_a_script = sparkwhy.diagnose(spark)
sys.ps1 = ">>> "
live = sparkwhy.diagnose(spark)
spark.stop()
stopped = sparkwhy.diagnose(spark)
os.chdir("..")
try:
    sparkwhy.diagnose(SparkSession.builder.config("spark.eventLog.enabled", "false").getOrCreate())
except sparkwhy.SparkwhyError as error:
    refusal = str(error)
names = live.stages["name"].to_pylist()
reports = [report.to_dict() for report in (in_a_script, live, stopped)]
json.dump([names, *reports, refusal], open("result", "w"))
"""


def time_spent(report, activity):
    parts = report["account"]["time"]
    return sum(part["ms"] for part in parts if part["activity"] == activity)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_real_session_is_diagnosed_with_the_users_own_lines(package, version):
    with workspace(version) as launcher:
        folder = launcher.folder
        (folder / "job.py").write_text(SESSION)
        (folder / "conf" / "spark-defaults.conf").write_text("spark.ui.enabled false\n")
        job = launcher.start(
            [python_of(version), "job.py"], folder / "output", PYTHONPATH=str(package)
        )
        assert job.wait(300) == 0, (folder / "output").read_text()[-3000:]
        names, in_a_script, live, stopped, refusal = json.loads((folder / "result").read_text())
    own = {name.replace(f"{folder}/", "") for name in names if "job.py" in name}
    calls = [("count", 7), ("show", 8), ("parquet", 9), ("collect", 10), ("count", 11)]
    assert own == {f"{action} at job.py:{line}" for action, line in calls}
    assert "job.py" not in names[-1]
    assert live["application"]["tasks"] == stopped["application"]["tasks"] > 0
    assert ["still runs" in problem for problem in live["input_problems"]] == [True]
    assert (stopped["input_problems"], stopped["application"]["outcome"]) == ([], "succeeded")
    pauses = [time_spent(report, "idle") for report in (in_a_script, live)]
    assert pauses[0] == 0 and pauses[1] >= 10_000
    assert not [finding for finding in live["findings"] if finding["symptom"] == "stalled"]
    assert "spark.eventLog.enabled=true" in refusal
