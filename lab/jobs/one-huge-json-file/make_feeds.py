import json
from pathlib import Path

folder = Path("in/feeds")
folder.mkdir(parents=True)
offers = [json.dumps({"sku": sku, "title": "garden chair " * 20}) for sku in range(5000)]
for partner in range(10):
    repeated = offers * (300 if partner == 3 else 1)
    (folder / f"partner-{partner}.json").write_text("[" + ",\n".join(repeated) + "]")
