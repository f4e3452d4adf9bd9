"""Opens a page in real Chromium."""

import shutil
import statistics
from pathlib import Path

ROUNDS = 5
# The second frame begins once the first has been painted.
UNTIL_PAINTED = """new Promise((done) =>
    requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now()))))"""


def seconds_to_open(file: Path) -> float:
    """From the start of navigation until the whole file is loaded and painted."""
    # Only this measure needs Playwright.
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        times: list[float] = []
        for _ in range(ROUNDS):
            page = browser.new_page()
            page.goto(file.as_uri())
            times.append(page.evaluate(UNTIL_PAINTED) / 1000)
            page.close()
    return statistics.median(times)
