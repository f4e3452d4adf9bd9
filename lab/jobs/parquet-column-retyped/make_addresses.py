from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

for day in range(1, 7):
    folder = Path(f"in/addresses/day={day}")
    folder.mkdir(parents=True)
    postcodes = pa.array(range(10_000, 15_000), pa.int64())
    table = pa.table({"postcode": postcodes.cast(pa.string()) if day == 5 else postcodes})
    pq.write_table(table, folder / "part-0.parquet")
