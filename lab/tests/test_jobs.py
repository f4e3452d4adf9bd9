"""The committed jobs and recordings agree with each other. Needs no Spark."""

import re
import subprocess
import tomllib

import pytest

from sparklab.job import RECORDINGS, job_names, load_job
from sparklab.recording import surprises
from sparklab.runner import Run

pytestmark = pytest.mark.parametrize("name", job_names())


def recorded_run(name):
    folder = RECORDINGS / name
    logs = {log.stem: subprocess.check_output(["zstd", "-dc", log]) for log in folder.glob("*.zst")}
    return Run(logs=logs, **tomllib.loads((folder / "run.toml").read_text()))


def test_recording_shows_what_the_labels_promise(name):
    assert surprises(load_job(name), recorded_run(name)) == []


def test_failure_is_fully_labelled(name):
    job = load_job(name)
    if job.outcome == "failed":
        assert all([job.cause, job.symptom, job.layer, job.fix, job.expect])
        assert job.retry in ("helps", "futile")


def test_recordings_give_away_neither_their_label_nor_their_machine(name):
    job = load_job(name)
    # A single word, such as "network", is in every log.
    labels = [label for label in (job.name, job.cause) if "-" in label]
    telltale = "|".join([*labels, "sparklab", "sparkwhy", "site-packages/pyspark/jars"])
    has_twin = job.set.startswith("slow") and job.cause
    for folder in [name, *([f"fixed/{name}"] if has_twin else [])]:
        for file, log in recorded_run(folder).logs.items():
            assert not re.findall(telltale.encode(), log), (folder, file)
