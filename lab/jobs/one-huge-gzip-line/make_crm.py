import gzip
import json
from pathlib import Path

folder = Path("in/crm")
folder.mkdir(parents=True)
records = [json.dumps({"id": n, "note": "called back " * 15}) for n in range(5000)]
for office in range(9):
    with gzip.open(folder / f"office-{office}.json.gz", "wt") as export:
        export.write("\n".join(records))
with gzip.open(folder / "office-9.json.gz", "wt", compresslevel=1) as export:
    chunk = ",".join(records)
    for part in range(600):
        export.write(("," if part else "[") + chunk)
    export.write("]")
