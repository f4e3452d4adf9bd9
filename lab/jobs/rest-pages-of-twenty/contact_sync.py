import json
import sys
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.request import urlopen

from pyspark.sql import SparkSession

PAGE = int(sys.argv[-1])
SHARDS = 8
SHARD_SIZE = 5000


class Crm(BaseHTTPRequestHandler):
    """Stands in for the remote service."""

    def do_GET(self) -> None:
        time.sleep(0.04)
        first, count = map(int, self.path.split("/")[-2:])
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps([[n, n % 35] for n in range(first, first + count)]).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


crm = ThreadingHTTPServer(("127.0.0.1", 0), Crm)
Thread(target=crm.serve_forever, daemon=True).start()
URL = f"http://127.0.0.1:{crm.server_port}/contacts"


def download(shard: int) -> Iterator[list[int]]:
    for first in range(shard * SHARD_SIZE, (shard + 1) * SHARD_SIZE, PAGE):
        with urlopen(f"{URL}/{first}/{PAGE}") as page:
            yield from json.load(page)
    print(f"shard {shard}: {SHARD_SIZE // PAGE} requests to {URL}", file=sys.stderr)


spark = SparkSession.builder.appName("contact-sync").getOrCreate()
contacts = spark.sparkContext.parallelize(range(SHARDS), SHARDS).flatMap(download)
spark.createDataFrame(contacts, "contact long, owner int").write.parquet("out/contacts")
spark.stop()
