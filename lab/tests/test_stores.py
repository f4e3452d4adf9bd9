"""Logs in a real MinIO and in Azurite, on loopback. Faults come from a proxy or a mock."""

import base64
import http.client
import io
import json
import os
import subprocess

import pytest
from azure.storage.blob import BlobServiceClient
from buckets import KEY, SECRET, keys, running_minio

from sparklab.history_server import free_port
from sparklab.job import RECORDINGS
from sparklab.releases import cache_folder

LOG = RECORDINGS / "skewed-join" / "eventlog.zst"
ID = "app-20270102165742-0000"
ROLLED = next((RECORDINGS / "formats").glob("eventlog_v2_*"))
FAILED = RECORDINGS / "small-heap-binary-files"
ANYONE_MAY_READ = {
    "Version": "2012-10-17",
    "Statement": [
        {
            "Effect": "Allow",
            "Principal": "*",
            "Action": ["s3:GetObject", "s3:ListBucket"],
            "Resource": ["arn:aws:s3:::public", "arn:aws:s3:::public/*"],
        }
    ],
}


def objects():
    plain = subprocess.check_output(["zstd", "-dc", LOG])
    files = {f"events/{ID}": plain, f"events/{ID}0": b"{}", "with space/a+b.zst": LOG.read_bytes()}
    files |= {f"events/{ROLLED.name}/{f.name}": f.read_bytes() for f in ROLLED.iterdir()}
    return files | {f"failed/{f.name}": f.read_bytes() for f in FAILED.iterdir()}


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    with running_minio(tmp_path_factory.mktemp("minio")) as (address, client):
        client.make_bucket("logs")
        for name, content in objects().items():
            client.put_object("logs", name, io.BytesIO(content), len(content))
        client.make_bucket("public")
        client.fput_object("public", f"events/{ID}.zstd", str(LOG))
        client.set_bucket_policy("public", json.dumps(ANYONE_MAY_READ))
        yield address


def essence(report):
    return (
        report["application"],
        [(f["summary"], f["fix"]) for f in report["findings"]],
        report["input_problems"],
    )


@pytest.mark.parametrize(
    ("url", "local"),
    [
        (f"s3://logs/events/{ID}", LOG),
        ("s3a://logs/with space/a+b.zst", LOG),
        (f"s3://logs/events/{ROLLED.name}", ROLLED),
        ("s3://logs/failed/", FAILED),
    ],
)
def test_an_object_or_a_folder_reads_as_its_local_copy(cli, minio, url, local):
    assert essence(cli.report(url, **keys(minio))) == essence(cli.report(local))


def test_an_id_is_enough(cli, minio):
    assert "sparkwhy.toml" in cli.refusal(ID)
    (cli.home / "spark-defaults.conf").write_text("spark.eventLog.dir s3a://logs/events\n")
    assert essence(cli.report(ID, **keys(minio))) == essence(cli.report(LOG))
    rolled = ROLLED.name.removeprefix("eventlog_v2_")
    assert essence(cli.report(rolled, **keys(minio))) == essence(cli.report(ROLLED))
    assert "no application of that id in s3a://logs/events" in cli.refusal(ID[:-1], **keys(minio))
    (cli.home / "spark-defaults.conf").unlink()
    (cli.home / "sparkwhy.toml").write_text(
        '[logs]\ndirectories = ["nowhere", "s3://logs/events/"]\n'
    )
    assert len(cli.report("stages", ID, **keys(minio))) == 3


def test_a_profile_is_asked_of_the_aws_command(cli, minio):
    """The command is a stand-in."""
    variables = {"AWS_ENDPOINT_URL": f"http://{minio}", "AWS_PROFILE": "etl"}
    cli.stand_in("aws", f"""echo '{{"AccessKeyId": "{KEY}", "SecretAccessKey": "{SECRET}"}}'""")
    assert cli.report(f"s3://logs/events/{ID}", **variables)["application"]["id"] == ID
    cli.stand_in("aws", "echo 'Token has expired and refresh failed' >&2; exit 255")
    assert "Token has expired" in cli.refusal(f"s3://logs/events/{ID}", **variables)


def test_what_is_missing_or_refused_is_named(cli, minio, serve):
    assert "s3://logs/events/none: there is no such object" in cli.refusal(
        "s3://logs/events/none", **keys(minio)
    )
    assert "no such bucket" in cli.refusal("s3://other/events", **keys(minio))
    wrong = cli.refusal(
        f"s3://logs/events/{ID}", **keys(minio) | {"AWS_SECRET_ACCESS_KEY": "wrong-secret-9"}
    )
    assert "SignatureDoesNotMatch" in wrong
    assert "wrong-secret-9" not in wrong
    echo = b"<Error><Code>ExpiredToken</Code><Token-0>session-token-7</Token-0></Error>"
    expired = cli.refusal("s3://logs/a", **keys(serve(lambda request: request.reply(400, echo))))
    assert "have expired" in expired
    assert "session-token-7" not in expired


@pytest.mark.parametrize("recovers", [True, False])
def test_a_dropped_connection_is_resumed_or_named(cli, minio, serve, recovers):
    """Past the head that tells what the file is, so that a part of the log has been read."""
    drops = []

    def relay(request):
        upstream = http.client.HTTPConnection(minio)
        upstream.request(request.command, request.path, headers=request.headers)
        response = upstream.getresponse()
        body, headers = response.read(), response.getheaders()
        if request.command == "HEAD":
            request.send_response(response.status)
            for header in headers:
                request.send_header(*header)
            return request.end_headers()
        is_object = "?" not in request.path
        sent = (None if recovers else 0) if "Range" in request.headers else 150_000
        drops.extend([request.path] if is_object and sent is not None else [])
        headers = [header for header in headers if header[0] != "Transfer-Encoding"]
        return request.reply(response.status, body, headers, sent if is_object else None)

    url, variables = f"s3://logs/events/{ID}", keys(serve(relay))
    if recovers:
        assert essence(cli.report(url, **variables)) == essence(cli.report(LOG))
    else:
        assert f"cannot read {url}: the store did not deliver it" in cli.refusal(url, **variables)
    assert drops


def test_google_cloud_storage_is_read_through_its_xml_api(cli, minio):
    """MinIO stands in for it, without credentials."""
    variables = {"GOOGLE_BASE_URL": f"http://{minio}", "GOOGLE_SKIP_SIGNATURE": "true"}
    (cli.home / "spark-defaults.conf").write_text("spark.eventLog.dir gs://public/events\n")
    for named in (ID, f"gs://public/events/{ID}.zstd", "gs://public/events"):
        assert essence(cli.report(named, **variables)) == essence(cli.report(LOG))
    assert "no such object" in cli.refusal("gs://public/none", **variables)


@pytest.fixture(scope="module")
def azurite(tmp_path_factory):
    port, key = free_port(), base64.b64encode(SECRET.encode()).decode()
    endpoint = f"http://127.0.0.1:{port}/dummy"
    command = [cache_folder() / "azurite/node_modules/.bin/azurite-blob", "--inMemoryPersistence"]
    command += [
        "--blobHost",
        "127.0.0.1",
        "--blobPort",
        str(port),
        "--skipApiVersionCheck",
        "--disableTelemetry",
        "--silent",
    ]
    environment = {"PATH": os.environ["PATH"], "AZURITE_ACCOUNTS": f"dummy:{key}"}
    with subprocess.Popen(
        command, env=environment, cwd=tmp_path_factory.mktemp("azurite"), stdout=subprocess.PIPE
    ) as server:
        try:
            assert any(b"successfully listens" in line for line in server.stdout)
            credential = {"account_name": "dummy", "account_key": key}
            container = BlobServiceClient(endpoint, credential).create_container("logs")
            for name, content in objects().items():
                container.upload_blob(name, content)
            yield {"AZURE_STORAGE_ENDPOINT": endpoint, "AZURE_STORAGE_ACCOUNT_KEY": key}
        finally:
            server.kill()


def test_azure_is_read_with_an_account_key(cli, azurite):
    root = "abfss://logs@dummy.dfs.core.windows.net"
    (cli.home / "spark-defaults.conf").write_text(f"spark.eventLog.dir {root}/events\n")
    for named, local in ((ID, LOG), (f"{root}/events/{ID}", LOG), (f"{root}/failed", FAILED)):
        assert essence(cli.report(named, **azurite)) == essence(cli.report(local))
    assert "no such object" in cli.refusal(f"{root}/none", **azurite)
    wrong = azurite | {"AZURE_STORAGE_ACCOUNT_KEY": "d3Jvbmc="}
    assert "refused" in cli.refusal(f"{root}/failed", **wrong)
