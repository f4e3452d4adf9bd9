"""Folders of constructed runs, and their history as Python's deltalake reads it."""

import time
from collections import Counter

from deltalake import DeltaTable

from sparklab.copies import application_id, original
from sparklab.job import RECORDINGS

HOUR_MS = 3_600_000
BEGAN = time.time()


def copy_of(recording, number, name="nightly", hours_ago=48, stretch=1):
    # Old runs of one age share a partition, even if the hour turns during a test.
    start = int((BEGAN if hours_ago >= 48 else time.time()) * 1000 - hours_ago * HOUR_MS)
    return original(RECORDINGS / recording / "eventlog.zst").copy(
        application_id(number), name, start, stretch
    )


def drop(folder, recording, number, *described, **more):
    """Gives the log its name only once it is whole, as Spark does."""
    folder.mkdir(exist_ok=True)
    (folder / ".part").write_bytes(copy_of(recording, number, *described, **more))
    return (folder / ".part").rename(folder / application_id(number))


def rows(store, table, options=None):
    return (
        DeltaTable(f"{store}/{table}", storage_options=options)
        .to_pyarrow_table(engine="datafusion")
        .to_pylist()
    )


def assert_whole_and_single(store, applications, example, options=None):
    """Each application is there once, with the rows of the report `example` under its revision."""

    def key(row):
        return row["application_id"], row["attempt"], row["revision"]

    runs = rows(store, "runs", options)
    assert sorted(run["application_id"] for run in runs) == sorted(applications)
    expected = {
        "stages": example["application"]["stages"],
        "findings": len(example["findings"]),
        "executors": 3,
    }
    for table, count in expected.items():
        counts = Counter(map(key, rows(store, table, options)))
        assert count > 0
        assert {counts[key(run)] for run in runs} == {count}, table
