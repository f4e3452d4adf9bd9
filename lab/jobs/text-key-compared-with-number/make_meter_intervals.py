from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 960_000

random = np.random.default_rng(7)
columns = {
    "account": pa.array(7_000_000 + np.arange(ROWS) // 96).cast(pa.string()),
    "quarter_hour": np.arange(ROWS) % 96,
} | {f"register_{n}": random.integers(0, 16, ROWS) / 4 for n in range(8)}
folder = Path("in/intervals")
folder.mkdir(parents=True)
first = folder / "day-000.parquet"
pq.write_table(
    pa.table(columns), first, row_group_size=24_000, compression="zstd", use_dictionary=False
)
for day in range(1, 80):
    (folder / f"day-{day:03}.parquet").hardlink_to(first)
