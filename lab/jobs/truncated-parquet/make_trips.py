import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

Path("in/trips").mkdir(parents=True)
for part in range(6):
    pq.write_table(pa.table({"metres": range(20_000)}), f"in/trips/part-{part}.parquet")
os.truncate("in/trips/part-4.parquet", 50_000)
