"""`sparkwhy mcp` with the protocol's own Python client. Needs no Spark."""

import asyncio

from mcp import Client, StdioServerParameters

from sparklab.binary import SPARKWHY
from sparklab.job import RECORDINGS

JOIN = str(RECORDINGS / "skewed-join")
MOST_CHARACTERS = 16_200


def session(cli, *calls, **variables):
    """The tools, and for each call whether it failed and what it said."""

    async def talk():
        environment = cli.environment | variables
        server = StdioServerParameters(
            command=str(SPARKWHY), args=["mcp"], env=environment, cwd=cli.home
        )
        async with Client(server) as client:
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
            answers = [(bool(result.is_error), result.content[0].text) for result in results]
            return (await client.list_tools()).tools, answers

    return asyncio.run(talk())


def test_every_tool_answers_as_its_command_does(cli):
    job = "broadcast-joins-disabled"
    before, after = str(RECORDINGS / "fixed" / job), str(RECORDINGS / job)
    pairs = [
        (("diagnose", {"inputs": [JOIN]}), [JOIN]),
        (("stages", {"input": JOIN, "stage": 4}), ["stages", JOIN, "--stage", "4"]),
        (("plan", {"input": JOIN}), ["plan", JOIN]),
        (("compare", {"before": before, "after": after}), ["compare", before, after]),
        (("lint", {"inputs": [f"{JOIN}/eventlog.zst"]}), ["lint", f"{JOIN}/eventlog.zst"]),
        (("explain", {"id": "skewed-join"}), ["explain", "skewed-join"]),
    ]
    tools, answers = session(cli, *(call for call, _ in pairs))
    assert answers == [(False, cli.run(*command).stdout) for _, command in pairs]
    assert {tool.name for tool in tools} == {name for (name, _), _ in pairs}
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
    assert list(cli.home.iterdir()) == []


def test_text_stands_in_for_a_file(cli):
    _, answers = session(
        cli,
        ("diagnose", {"text": "java.io.IOException: No space left on device, password=dummy-pw-1"}),
        ("lint", {"text": "spark-submit --conf spark.sql.shufle.partitions=9 a.jar"}),
    )
    assert "disk-full" in answers[0][1]
    assert "dummy-pw-1" not in answers[0][1]
    assert "spark.sql.shuffle.partitions" in answers[1][1]


def test_answers_stay_small(cli):
    many = str(RECORDINGS / "one-query-per-store" / "eventlog.zst")
    _, answers = session(
        cli,
        ("diagnose", {"inputs": [str(RECORDINGS)]}),
        ("stages", {"input": many}),
        ("plan", {"input": many}),
        ("explain", {}),
    )
    assert all(not failed and len(text) < MOST_CHARACTERS for failed, text in answers)
    assert all("Note: There are" in text for _, text in answers[:3])


def test_a_mistake_is_told_and_the_session_goes_on(cli):
    _, answers = session(
        cli,
        ("diagnose", {"inputs": ["/dev/stdin"]}),
        ("stages", {"input": "absent"}),
        ("explain", {"id": "skew-join"}),
        ("explain", {"id": "disk-full"}),
    )
    assert [failed for failed, _ in answers] == [True, True, True, False]
    assert "skewed-join" in answers[2][1]


def test_a_server_that_the_model_names_gets_no_token(cli, serve):
    seen = []

    def record(request):
        seen.append(request.headers["Authorization"])
        request.reply(404)

    own, other = serve(record), serve(record)
    (cli.home / "sparkwhy.toml").write_text(f'[logs]\nhistory_server = "http://{own}"\n')
    calls = [("diagnose", {"inputs": [f"http://{host}/history/app-1"]}) for host in (own, other)]
    session(cli, *calls, SPARKWHY_HISTORY_TOKEN="dummy-token")
    assert seen == ["Bearer dummy-token", None]
