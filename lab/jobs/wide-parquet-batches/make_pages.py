from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

Path("in/pages").mkdir(parents=True)
pages = pa.table({"html": [f"<h1>{n}</h1>" + "<li>link</li>" * 11_500 for n in range(4096)]})
for part in range(2):
    pq.write_table(
        pages,
        f"in/pages/part-{part}.parquet",
        compression="zstd",
        use_dictionary=False,
        write_batch_size=8,
    )
