import gzip
from pathlib import Path

folder = Path("in/cdn")
folder.mkdir(parents=True)
lines = "".join(f"/asset/{n} {404 if n % 50 == 0 else 200}\n" for n in range(20_000)).encode()
for edge in range(8):
    (folder / f"edge-{edge}.log.gz").write_bytes(lines if edge == 5 else gzip.compress(lines))
