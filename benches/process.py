"""Wall time and peak memory of whole processes."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Command = Sequence[str | Path]

# A child's `ru_maxrss` starts at its parent's peak, so a bare interpreter (under 10 MB) is the
# parent in our stead.
_PRINT_PEAK = """
import os, sys
silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence)
_, status, usage = os.wait4(child, 0)
print(usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def wall_seconds(command: Command) -> float:
    start = time.perf_counter()
    _run(command, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def peak_resident_bytes(command: Command) -> int:
    peak = int(_run([sys.executable, "-I", "-S", "-c", _PRINT_PEAK, *command], subprocess.PIPE))
    return peak if sys.platform == "darwin" else peak * 1024


def output_of(command: Command) -> str:
    return _run(command, subprocess.PIPE).decode().strip()


def interleaved_medians(
    first: Callable[[], float], second: Callable[[], float], *, warm_ups: int, rounds: int
) -> tuple[float, float]:
    """Takes turns, so that a slow spell of the machine falls on both sides alike."""
    pairs = [(first(), second()) for _ in range(warm_ups + rounds)][warm_ups:]
    return statistics.median(a for a, _ in pairs), statistics.median(b for _, b in pairs)


def _run(command: Command, stdout: int) -> bytes:
    # Standard error is captured because a terminal there would turn on progress bars.
    result = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, check=False)
    if result.returncode != 0:
        complaint = result.stderr.decode(errors="replace")
        raise RuntimeError(f"{command[-1]}: exit status {result.returncode}\n{complaint}")
    return result.stdout
