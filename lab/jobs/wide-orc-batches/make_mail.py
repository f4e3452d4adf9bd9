from pathlib import Path

import pyarrow as pa
from pyarrow import orc

Path("in/mail").mkdir(parents=True)
mail = pa.table({"body": [f"Re: {n}" + "> quoted text\n" * 11_000 for n in range(4096)]})
orc.write_table(mail, "in/mail/part-0.orc", compression="zstd", batch_size=4096)
