import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 1_000_000

random = np.random.default_rng(1)
columns = {"station": np.arange(ROWS) // 2500, "month": np.arange(ROWS) % 12 + 1}
columns |= {f"gauge_{n}": random.integers(0, 200, ROWS) / 10 for n in range(24)}
folder = Path("in/observations")
folder.mkdir(parents=True)
pq.write_table(pa.table(columns), folder / "part-0.parquet", row_group_size=100_000)
for part in range(1, 24):
    shutil.copy(folder / "part-0.parquet", folder / f"part-{part}.parquet")
