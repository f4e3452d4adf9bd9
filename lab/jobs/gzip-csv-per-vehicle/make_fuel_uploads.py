import gzip
from pathlib import Path

VEHICLES = 9000


def trips(vehicle: int) -> str:
    return "".join(f"{vehicle},{vehicle % 25},{n + 5},{n * vehicle % 70 / 9}\n" for n in range(40))


for layout, files in {"v1": VEHICLES, "v2": 4}.items():
    folder = Path("in", layout)
    folder.mkdir(parents=True)
    for file in range(files):
        rows = "".join(map(trips, range(file, VEHICLES, files)))
        (folder / f"{file:04}.csv.gz").write_bytes(gzip.compress(rows.encode(), 1))
