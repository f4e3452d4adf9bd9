"""A real MinIO on loopback."""

import contextlib
import http.client
import os
import subprocess

from minio import Minio

from sparklab.history_server import free_port
from sparklab.processes import wait_until
from sparklab.releases import cache_folder

KEY, SECRET = "dummy-key", "dummy-secret-123"


def answers(address):
    try:
        connection = http.client.HTTPConnection(address)
        connection.request("GET", "/minio/health/ready")
        return connection.getresponse().status == 200
    except OSError:
        return False


def keys(address):
    return {
        "AWS_ENDPOINT_URL": f"http://{address}",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
    }


@contextlib.contextmanager
def running_minio(home):
    address = f"127.0.0.1:{free_port()}"
    environment = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET, "HOME": str(home)}
    environment |= {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off", "PATH": os.environ["PATH"]}
    command = [cache_folder() / "minio/bin/minio", "server", "--quiet", "--address", address, home]
    with subprocess.Popen(command, env=environment) as server:
        try:
            assert wait_until(lambda: answers(address), 60)
            yield address, Minio(address, KEY, SECRET, secure=False)
        finally:
            server.kill()
