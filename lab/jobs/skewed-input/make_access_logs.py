import gzip
from pathlib import Path

folder = Path("in/access")
folder.mkdir(parents=True)
lines = (
    f"{n * 7919 % 100_003},/item/{n * n % 999_983},{200 + n % 4},{n % 9000}\n"
    for n in range(50_000)
)
member = gzip.compress("".join(lines).encode())
for host in range(16):
    (folder / f"web-{host:02}.csv.gz").write_bytes(member * (60 if host == 5 else 1))
