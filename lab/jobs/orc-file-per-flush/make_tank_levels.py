from pathlib import Path

import pyarrow as pa
import pyarrow.orc as orc

FLUSHES = 400

flush = pa.table(
    {
        "tank": [f"T{n:02}" for n in range(60)],
        "litres": [n * 733 % 9000 for n in range(60)],
        "celsius": [4 + n % 9 / 2 for n in range(60)],
    }
)
for layout, files in {"v1": FLUSHES, "v2": 1}.items():
    sink = pa.BufferOutputStream()
    orc.write_table(pa.concat_tables([flush] * (FLUSHES // files)), sink)
    content = sink.getvalue().to_pybytes()
    for hour in range(24):
        folder = Path("in", layout, f"hour={hour}")
        folder.mkdir(parents=True)
        for file in range(files):
            (folder / f"part-{file:04}.orc").write_bytes(content)
