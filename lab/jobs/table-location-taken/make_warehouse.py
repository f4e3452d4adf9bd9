from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

folder = Path("spark-warehouse/weekly_kpis")
folder.mkdir(parents=True)
pq.write_table(pa.table({"week": [1], "orders": [1900]}), folder / "part-00000.parquet")
