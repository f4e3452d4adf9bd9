from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

folder = Path("in/readings")
folder.mkdir(parents=True)
for part in range(8):
    n = np.arange(part * 2_000_000, (part + 1) * 2_000_000)
    table = pa.table({"site": n // 80_000, "fridge": n % 60, "celsius": n * 7919 % 1201 / 100})
    pq.write_table(table, folder / f"part-{part}.parquet", row_group_size=80_000)
