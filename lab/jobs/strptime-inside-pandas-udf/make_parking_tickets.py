from datetime import datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

moments = [datetime(2024, 3, 1) + timedelta(seconds=n * 17) for n in range(150_000)]
issued = [f"{moment:%d.%m.%Y %H:%M:%S} +0100" for moment in moments]
tickets = pa.table({"issued": issued, "cents": [n % 12 * 50 for n in range(len(issued))]})
Path("in/tickets").mkdir(parents=True)
for part in range(4):
    pq.write_table(pa.concat_tables([tickets] * 4), f"in/tickets/part-{part}.parquet")
