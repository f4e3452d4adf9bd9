from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

n = np.arange(800_000)
for day in range(1, 31):
    date = f"2026-03-{day:02}"
    folder = Path(f"in/passages/day={date}")
    folder.mkdir(parents=True)
    times = pa.array(np.datetime64(date, "us") + n // 10 * 1_000_000, pa.timestamp("us", "UTC"))
    table = pa.table({"passed_at": times, "gate": n % 80, "cents": n * 37 % 900})
    pq.write_table(table, folder / "part-0.parquet")
