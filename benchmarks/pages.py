"""How long the pages take in Chromium, from an input to the painted answer.

Needs CBF and Crop, from GWDC_DATA or a download.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.driver import chromium, lasso, serve, settle, visit
from benchmarks.timing import header, row, timed

# Milliseconds from the next release of the mouse until a condition holds and a frame is painted
_WATCH = """condition => {
  const holds = new Function(`return ${condition}`);
  window.answer = new Promise(resolve => addEventListener("mouseup", ({ timeStamp }) => {
    const look = () => holds() || performance.now() - timeStamp > 8000
      ? setTimeout(() => resolve(performance.now() - timeStamp))
      : requestAnimationFrame(look);
    requestAnimationFrame(look);
  }, { once: true, capture: true }));
  window.boards = () => [...document.querySelectorAll("[data-testid=stMain] *")]
    .map(element => element.shadowRoot?.querySelector(".board[data-painted]")).filter(Boolean);
  window.drawn = text => boards().some(board => board.textContent.includes(text));
}"""
_DRAG = """async input => {
  const board = input.closest(".board"), times = [];
  for (let value = 100; value < 400; value += 10) {
    const start = performance.now();
    input.value = value;
    input.dispatchEvent(new Event("input"));
    while (!board.dataset.painted.startsWith(`${value},`) && performance.now() - start < 2000)
      await new Promise(requestAnimationFrame);
    await new Promise(resolve => setTimeout(resolve));
    times.push(performance.now() - start);
  }
  return times;
}"""
_PAINTED = {
    "Home": "drawn('Take each series')",
    "Data": "drawn(' drawn') || drawn(' series') && !drawn('Take each')",
    "Images": "drawn('Point at a pixel')",
    "Wavelet": "drawn('Difference')",
    "Train": "document.querySelector('[aria-label=Method]')",
    "Embedding": "drawn('by true class')",
    "Compare": "document.querySelector('h1')?.textContent == 'Compare' && !document.querySelector("
    "'[data-stale=true]') && document.querySelector('[data-testid=stDataFrame] canvas')",
    "Learn": "drawn('values become')",
}


def _until(page: Page, act: Callable[[], None], condition: str) -> float:
    page.evaluate(_WATCH, condition)
    act()
    milliseconds = page.evaluate("window.answer")
    if milliseconds > 8000:
        raise TimeoutError(condition)
    settle(page)
    page.wait_for_timeout(250)
    return float(milliseconds)


def _interactions(page: Page) -> dict[str, int]:
    """Medians, once each page has been seen."""
    times: dict[str, list[float]] = {}
    for _ in range(3):
        for name, painted in _PAINTED.items():
            link = page.get_by_test_id("stSidebar").get_by_role("link", name=name)
            times.setdefault(f"To {name}", []).append(_until(page, link.click, painted))
    visit(page, "Images")
    for _ in range(4):
        before = page.locator(".title").first.inner_text().split(",")[0] + ","
        step = page.get_by_test_id("stNumberInputStepUp").first.click
        times.setdefault("Next series", []).append(_until(page, step, f"!drawn({before!r})"))
    visit(page, "Wavelet")
    times["Drag"] = page.get_by_role("slider", name="Low-frequency threshold").evaluate(_DRAG)
    page.wait_for_timeout(1500)
    visit(page, "Embedding")
    for _ in range(3):
        shown = "document.body.textContent.includes('series selected') && boards().length == 3"
        milliseconds = _until(page, partial(lasso, page, 0, 0.01, 0.6), shown)
        times.setdefault("Lasso", []).append(milliseconds)
        page.get_by_role("button", name="Clear").click()
        page.get_by_text("Nothing selected").wait_for()
    return {name: round(median(values[1:] or values)) for name, values in times.items()}


def _new_page(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(120_000)
    return page


def _first_minutes(browser: Browser, url: str, title: str) -> None:
    page = _new_page(browser)

    def open_home() -> None:
        page.goto(url)
        page.locator("canvas").first.wait_for()

    def cluster() -> None:
        page.get_by_role("button", name="Cluster this data now").click()
        page.locator(".map canvas").first.wait_for()

    opening, clustering = timed(open_home)[0], timed(cluster)[0]
    row(title, opening, clustering, timed(page.get_by_text("UMAP by cluster").wait_for)[0])
    page.close()


def main() -> None:
    """Print the tables. The argument "warm" leaves out the starts."""
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        home = Path(folder)
        header("Opened as the server starts", "First page, s", "Then a map, s", "Then UMAP, s")
        for title in () if "warm" in sys.argv else ("Nothing compiled yet", "Later starts"):
            (home / title).mkdir()
            with serve(home / title, NUMBA_CACHE_DIR=str(home / "compiled")) as server:
                _first_minutes(browser, server.url, title)
        with serve(home) as server:
            columns, page = {}, _new_page(browser)
            for name in ("Coffee", "Crop", "CBF"):
                page.goto(f"{server.url}/Embedding?data={name}")
                page.get_by_role("button", name="Start a quick run").click()
                page.get_by_text("UMAP by cluster").wait_for()
                columns[name] = _interactions(page)
            _first_minutes(browser, server.url, "Server already running")

            page.goto(f"{server.url}/Train?data=CBF")
            settle(page)
            start = page.get_by_role("button", name="Start").click
            first = _until(page, start, "drawn('coloured by cluster')")
            page.get_by_text("finished in").wait_for()
            print(f"\nBalanced on CBF: first clusters on screen after {first / 1000:.1f} s.")
            print(page.get_by_text("finished in").inner_text())
            page.goto(f"{server.url}/Train?data=Coffee&method=dc&steps=1000000")
            page.get_by_role("button", name="Start").click()
            page.get_by_text("Reconstruction loss").wait_for()
            page.goto(f"{server.url}/Learn?data=CBF")
            columns["CBF, while training"] = _interactions(page)
            stop = page.get_by_role("button", name="Stop").click
            stopped = _until(page, stop, "!document.body.textContent.includes('DC, GADF on')")
            print(f"From Stop to a saved run: {stopped / 1000:.1f} s.")
        header("Milliseconds", *columns)
        for action in columns["CBF"]:
            row(action, *(column[action] for column in columns.values()))


if __name__ == "__main__":
    main()
