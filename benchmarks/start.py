"""From launching the app to a map, for a user who opens it and clicks at once."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.driver import GWDC, chromium, laptop, serve
from benchmarks.timing import header, row


def _launch(browser: Browser, title: str, compiled: str) -> None:
    page, marks, launched = laptop(browser), [], time.perf_counter()
    with tempfile.TemporaryDirectory() as home, serve(Path(home), NUMBA_CACHE_DIR=compiled) as app:
        page.goto(app.url)
        page.get_by_text("Take each series").wait_for()
        marks.append(time.perf_counter())
        page.get_by_role("button", name="Cluster this data now").click()
        for text in ("by cluster", "UMAP by cluster"):
            page.locator(".map", has_text=text).wait_for()
            marks.append(time.perf_counter())
        page.close()
    row(title, *(mark - launched for mark in marks))


def main() -> None:
    """Print the table."""
    header("Seconds from the launch", "First page", "A map", "UMAP")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        after_make = f"{folder}/make"
        as_make_does = [*GWDC, "cluster", "GeneratedShapes", "--effort", "fast", "--no-save"]
        environment = os.environ | {"NUMBA_CACHE_DIR": after_make}
        subprocess.run(as_make_does, env=environment, capture_output=True, check=True)
        _launch(browser, "First `make run`, once installed", after_make)
        _launch(browser, "Later starts", after_make)
        _launch(browser, "First start after `pip install`", f"{folder}/pip")


if __name__ == "__main__":
    main()
