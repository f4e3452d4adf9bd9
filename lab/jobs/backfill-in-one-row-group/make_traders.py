from hashlib import sha256
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def write(path: Path, ids: range, group: int) -> None:
    columns = {
        "vat_number": [f"EU{n:09}" for n in ids],
        "reference": [sha256(str(n).encode()).hexdigest() for n in ids],
    }
    pq.write_table(pa.table(columns), path, row_group_size=group)


for layout, group in {"v1": 1_000_000, "v2": 5000}.items():
    folder = Path("in", layout)
    folder.mkdir(parents=True)
    write(folder / "history.parquet", range(150_000), group)
    for day in range(11):
        first = 200_000 + day * 4000
        write(folder / f"day-{day:02}.parquet", range(first, first + 4000), group)
