"""sparkwhy-server: how fast it takes runs in, starts, and answers with many stored."""

import argparse
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from process import interleaved_medians, wall_seconds
from scale import million_tasks
from spark_lab import ROOT, SPARKWHY, Server, application_id, cache_folder, original

JOBS = 500
DAYS = 30
REQUESTS = 500


def archive(runs: int) -> Path:
    """Copies of the lab's recordings, in turn, as Spark 4 compresses them. Kept for next time."""
    folder = cache_folder() / "bench" / f"fleet-{runs}"
    if folder.exists():
        return folder
    logs = sorted((ROOT / "lab" / "recordings").glob("*/eventlog.zst"))
    small = [
        log
        for log in logs
        if log.stat().st_size < 40_000
        and b'"App ID"' in subprocess.check_output(["zstd", "-dc", log])
    ]
    begun, chance = folder.with_suffix(".begun"), random.Random(1)
    shutil.rmtree(begun, ignore_errors=True)
    begun.mkdir(parents=True)
    first_ms = int(time.time() - DAYS * 86400) * 1000
    for first in range(0, runs, 1000):
        files = []
        for number in range(first, min(first + 1000, runs)):
            job, start = number % JOBS, first_ms + number * DAYS * 86_400_000 // runs
            # One job in ten takes half as long again in its last days.
            has_regressed = job % 10 == 0 and number > runs * 0.9
            stretch = chance.uniform(0.95, 1.05) * (1.5 if has_regressed else 1)
            name = f"load-{job}-{time.strftime('%Y-%m-%d', time.gmtime(start / 1000))}"
            files.append(begun / application_id(number))
            files[-1].write_bytes(
                original(small[job % len(small)]).copy(files[-1].name, name, start, stretch)
            )
        subprocess.run(["zstd", "-1", "-q", "--rm", *files], check=True)
    return begun.rename(folder)


def peak_mebibytes(server: Server) -> int:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) >> 10


def await_runs(server: Server, runs: int, pause: float) -> None:
    while server.metric("runs") < runs:
        time.sleep(pause)


def large_log(home: Path) -> None:
    def by_server() -> float:
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            logs = Path(scratch) / "logs"
            logs.mkdir()
            shutil.copy2(million_tasks(), logs)
            start = time.perf_counter()
            with Server(Path(scratch), "--logs", logs, "--store", "store") as server:
                await_runs(server, 1, 0.05)
                return time.perf_counter() - start

    served, direct = interleaved_medians(
        by_server, lambda: wall_seconds([SPARKWHY, million_tasks()]), warm_ups=0, rounds=3
    )
    print(
        f"A million tasks: stored {served:.1f} s after the server's start. "
        f"The command line takes {direct:.1f} s ({direct / served:.0%})"
    )


def latencies(server: Server, name: str, path: Callable[[], str]) -> None:
    times = []
    for _ in range(REQUESTS):
        asked, start = path(), time.perf_counter()
        status, _ = server.ask(asked)
        times.append((time.perf_counter() - start) * 1000)
        if status != 200:
            raise RuntimeError(f"{asked}: {status}")
    p99 = statistics.quantiles(times, n=100)[-1]
    print(f"{name}: median {statistics.median(times):.1f} ms, p99 {p99:.1f} ms")


def many_runs(home: Path, runs: int) -> None:
    logs, chance = archive(runs), random.Random(2)
    start = time.perf_counter()
    with Server(home, "--logs", logs, "--store", "store") as server:
        await_runs(server, runs, 0.5)
        rate = runs / (time.perf_counter() - start)
        print(f"{runs:,} small runs: {rate:.0f} a second, in at most {peak_mebibytes(server)} MiB")
    stored = sum(file.stat().st_size for file in (home / "store").rglob("*"))
    print(f"The store holds {stored // runs:,} bytes a run")
    index = home / "store" / "index.parquet"
    index.unlink(missing_ok=True)
    start = time.perf_counter()
    with Server(home, "--store", "store") as server:
        print(f"Start without its saved index: {time.perf_counter() - start:.1f} s")
        while not index.exists():
            time.sleep(0.1)
    start = time.perf_counter()
    with Server(home, "--logs", logs, "--store", "store") as server:
        print(f"Start: {time.perf_counter() - start:.1f} s")

        def any_run() -> str:
            return application_id(chance.randrange(runs))

        routes: dict[str, Callable[[], str]] = {
            "rootcause": lambda: f"/api/diagnostic/rootcause?jobId={any_run()}",
            "the fleet, 7 days": lambda: "/",
            "the fleet, all runs": lambda: "/?days=365",
            "a job": lambda: f"/job?job={quote(f'load-{chance.randrange(JOBS)}-*')}",
            "runs with a rare cause": lambda: "/runs?cause=cross-zone-shuffle",
            "a run's report": lambda: f"/run?jobId={any_run()}",
        }
        for name, path in routes.items():
            latencies(server, name, path)
        found = server.get("fleet")["regressions"]
        print(f"At most {peak_mebibytes(server)} MiB; it lists {len(found)} regressions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--only", choices=["large", "many"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        if arguments.only != "many":
            large_log(Path(home))
        if arguments.only != "large":
            many_runs(Path(home), arguments.runs)


if __name__ == "__main__":
    main()
