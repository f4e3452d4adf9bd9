import gzip
from pathlib import Path

folder = Path("in/resolver")
folder.mkdir(parents=True)
for hour in range(8):
    lines = "".join(f"{hour}:{n} host{n * 31 % 977}.test A\n" for n in range(30_000))
    packed = gzip.compress(lines.encode())
    (folder / f"hour-{hour}.log.gz").write_bytes(packed[:40_000] if hour == 5 else packed)
