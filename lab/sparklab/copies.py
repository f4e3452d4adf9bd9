"""Constructed runs: a real event log under another id, name and start."""

import functools
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Original:
    # Its text, cut at each moment: the moments are the odd pieces.
    pieces: list[str]
    application: str
    name: str
    start_ms: int

    def copy(self, application: str, name: str, start_ms: int, stretch: float = 1) -> bytes:
        """`stretch` multiplies the times between events, and no task's metrics."""
        pieces = self.pieces.copy()
        pieces[1::2] = [
            str(start_ms + round((int(at) - self.start_ms) * stretch)) for at in pieces[1::2]
        ]
        text = "".join(pieces).replace(self.application, application)
        named = f'"App Name":{json.dumps(self.name)}'
        return text.replace(named, f'"App Name":{json.dumps(name)}').encode()


@functools.cache
def original(log: Path) -> Original:
    text = subprocess.check_output(["zstd", "-dcf", log], text=True)
    start = json.loads(next(line for line in text.splitlines() if '"App ID"' in line))
    moment = r'(?:(?<=[Tt]ime":)|(?<=Timestamp":))(\d{13})(?!\d)'
    return Original(re.split(moment, text), start["App ID"], start["App Name"], start["Timestamp"])


def application_id(number: int) -> str:
    return f"application_1700000000000_{number:06}"
