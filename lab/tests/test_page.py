"""The HTML report in real Chromium, and the PDF through Poppler. Needs no Spark."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from sparklab.binary import SPARKWHY
from sparklab.job import RECORDINGS

RUNS = ["skewed-join", "spot-host-gone-mid-shuffle", "healthy-sql", "streaming", "tiny-rdd-slices"]
BACKGROUND = "getComputedStyle(document.body).backgroundColor"
HOSTILE = "</title></script><img src=x onerror=alert(1)><script>alert(2)</script>"


def sparkwhy(*arguments, stdin=None):
    return subprocess.run(
        [SPARKWHY, *arguments], input=stdin, capture_output=True, check=True
    ).stdout


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report offline, and fails on any request, dialog or error."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 800})
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    file, troubles = tmp_path / "report.html", []

    def open_report(*arguments, stdin=None):
        file.write_bytes(sparkwhy(*arguments, "--format", "html", stdin=stdin))
        page = context.new_page()
        page.on("request", lambda sent: sent.url == file.as_uri() or troubles.append(sent.url))
        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.goto(file.as_uri())
        return page

    yield open_report
    context.close()
    assert troubles == []


@pytest.mark.parametrize("name", RUNS)
def test_the_verdict_comes_first_and_nothing_overflows(show, name):
    page = show(RECORDINGS / name)
    expect(page.locator("#verdict")).to_be_in_viewport(ratio=1)
    for width in (1280, 1024, 420):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_fix_is_copied_by_keyboard(show):
    page = show(RECORDINGS / "skewed-join")
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == "Copy":
            break
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()").replace("\\\n", "")
    assert copied == sparkwhy(RECORDINGS / "skewed-join", "--print-conf", "flags").decode().strip()


def test_a_finding_leads_to_its_evidence(show):
    page = show(RECORDINGS / "skewed-join")
    page.locator("#query-0 > summary").click()
    page.locator("#verdict").get_by_role("link", name="Plan").press("Enter")
    expect(page.locator(".operator.guilty")).to_be_in_viewport()
    expect(page.locator(".operator.guilty")).to_contain_text("SortMergeJoin")
    page.get_by_role("link", name="Tasks of stage 4").first.click()
    expect(page.locator("#stage-4")).to_be_in_viewport()


def test_tables_sort_by_value_and_search(show):
    log = RECORDINGS / "skewed-join" / "eventlog.zst"
    page = show(log)
    stages = json.loads(sparkwhy("stages", log, "--format", "json"))
    ids = page.locator("#stages tbody tr:not([hidden]) td:first-child")
    by_size = sorted(stages, key=lambda stage: stage["shuffleWriteBytes"])
    button = page.locator("#stages").get_by_role("button", name="Shuffle out")
    button.press("Enter")
    expect(ids).to_have_text([str(stage["stageId"]) for stage in reversed(by_size)])
    button.press("Enter")
    expect(ids).to_have_text([str(stage["stageId"]) for stage in by_size])
    page.get_by_label("Search stages").fill("sortMERGE skewed")
    expect(ids).to_have_text(["4"])


def test_light_and_dark(show):
    page = show(RECORDINGS / "healthy-sql")
    light = page.evaluate(BACKGROUND)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(BACKGROUND) != light
    page.get_by_role("button", name="Light or dark").press("Enter")
    assert page.evaluate(BACKGROUND) == light


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("secrets", ["billing-export", "bad endpoint", "foreachPartition", "127.0.0.2"]),
        ("skewed-join", ["daily-orders", "customer_id", "save at", "spark.cores.max"]),
    ],
)
def test_text_from_a_log_stays_text(show, name, texts):
    log = subprocess.check_output(["zstd", "-dc", RECORDINGS / name / "eventlog.zst"])
    for text in texts:
        log = log.replace(text.encode(), HOSTILE.encode())
    page = show("-", stdin=log)
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_the_pdf_holds_every_operator_of_a_plan_that_takes_several_pages(tmp_path):
    log = RECORDINGS / "fixed" / "percentile-of-every-candidate" / "eventlog.zst"
    sparkwhy("bundle", log, "-o", tmp_path)
    text = subprocess.check_output(["pdftotext", tmp_path / "ExecutionPlan.pdf", "-"], text=True)
    assert "Part 2 of" in text
    plans = json.loads(sparkwhy("plan", log, "--format", "json"))
    names = [node["nodeName"] for plan in plans for node in plan["nodes"]]
    for name in ("HashAggregate", "Window", "BroadcastHashJoin"):
        assert text.count(name) >= names.count(name) > 0
