import gzip
import json
from pathlib import Path


def receipt(n: int) -> str:
    lines = [{"sku": f"S{n * k * 7919 % 99_991}", "cents": n * k % 5000} for k in range(1, 6)]
    return json.dumps({"till": n % 40, "receipt": f"R{n}", "lines": lines}) + "\n"


member = gzip.compress("".join(map(receipt, range(10_000))).encode())
for layout, parts in {"v1": 1, "v2": 10}.items():
    folder = Path("in", layout)
    folder.mkdir(parents=True)
    for branch in range(11):
        (folder / f"branch-{branch:02}.json.gz").write_bytes(member)
    for part in range(parts):
        (folder / f"central-{part:02}.json.gz").write_bytes(member * (90 // parts))
