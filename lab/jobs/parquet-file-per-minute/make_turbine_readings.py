from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 600_000
n = np.arange(ROWS)
readings = pa.table({"turbine": n % 50, "watts": n * 7919 % 90_000, "rpm": n % 19})
for layout, files in {"v1": 12_000, "v2": 4}.items():
    folder = Path("in", layout)
    folder.mkdir(parents=True)
    size = ROWS // files
    for part in range(files):
        pq.write_table(readings.slice(part * size, size), folder / f"part-{part:05}.parquet")
