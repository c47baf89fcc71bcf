"""How long the pages take in Chromium, from an input until the window shows the answer.

Needs CBF and Crop, from GWDC_DATA or a download.
"""

import random
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks.driver import (
    chromium,
    click_a_cell,
    click_a_point,
    laptop,
    lasso,
    serve,
    settle,
    sidebar_link,
    visit,
)
from benchmarks.timing import header, row

_REPEATS = 4
_pauses = random.Random(0)
# Milliseconds from the next release of the mouse until a condition holds and a frame is painted
_WATCH = """condition => {
  const holds = new Function(`return ${condition}`);
  window.answer = new Promise(resolve => addEventListener("mouseup", ({ timeStamp }) => {
    // Looking on every frame would slow a long job down.
    const later = () => performance.now() - timeStamp < 1000
      ? requestAnimationFrame(look) : setTimeout(() => requestAnimationFrame(look), 50);
    const look = () => holds() || performance.now() - timeStamp > 60000
      ? setTimeout(() => resolve(performance.now() - timeStamp))
      : later();
    later();
  }, { once: true, capture: true }));
  window.boards = () => [...document.querySelectorAll(".board[data-painted]")];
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
    "Groups": "document.querySelector('h1')?.textContent == 'Groups' && drawn('')"
    " && document.querySelector('[data-testid=stTextInput]')",
    "Embedding": "drawn('by true class')",
    "Compare": "drawn('to cluster') && document.querySelector('[data-testid=stDataFrame] canvas')",
    "Learn": "drawn('Draw over series')",
}
_FINISHED = "document.body.textContent.includes('{} finished in')"
_TRAININGS = {
    "DC on CBF": ("data=CBF&method=dc", _FINISHED.format("DC, GADF")),
    "DC on CBF, first clusters": (
        "data=CBF&method=dc&random_state=1",
        f"drawn(', by cluster') && !{_FINISHED.format('')}",
    ),
    "DeTSEC on JapaneseVowels": ("data=JapaneseVowels&method=detsec", _FINISHED.format("DeTSEC")),
}
Times = dict[str, list[float]]


def _until(page: Page, act: Callable[[], object], condition: str) -> float:
    page.evaluate(_WATCH, condition)
    act()
    milliseconds = page.evaluate("window.answer")
    if milliseconds > 60_000:
        raise TimeoutError(condition)
    settle(page)
    # A fixed pause would put every click at the same moment between two polls for progress.
    polling = page.get_by_role("progressbar").count()
    page.wait_for_timeout(250 + (_pauses.uniform(0, 1000) if polling else 0))
    return float(milliseconds)


def _selections(page: Page, times: Times) -> None:
    """Each is timed until the selected series and their images are drawn."""
    ways: dict[str, Callable[[], object]] = {
        "A lasso": partial(lasso, page, 0, 0.01, 0.6),
        "A point": partial(click_a_point, page),
        "A cell of the table": partial(click_a_cell, page, "Classes by cluster", 0.03, 0.03),
    }
    page.locator(".heatmaplayer image").wait_for()
    page.locator(".map").first.evaluate("map => map.scrollIntoView()")  # brings the series in view
    before = page.locator(".board[data-painted]").count()
    for name, act in [*ways.items()] * _REPEATS:
        times[name].append(_until(page, act, f"boards().length > {before}"))
        _until(page, page.get_by_role("button", name="Clear").click, f"boards().length == {before}")


def _other_ks(page: Page) -> list[float]:
    """Each is a new cut, with new scores and a new k-means to set beside them."""
    k = int(page.get_by_role("spinbutton", name="Clusters (k)").input_value())
    step = page.get_by_test_id("stNumberInputStepUp").first.click
    return [_until(page, step, f"drawn('Cluster {last}')") for last in range(k, k + 4)]


def _new_maps(page: Page) -> list[float]:
    """Each is a new value of a gain, timed until the map of its fit is drawn."""
    slider, live_map = page.get_by_role("slider", name="High-frequency gain"), ".board.trial"
    picture, times = f"document.querySelector('{live_map} canvas').toDataURL()", []
    for _ in range(_REPEATS):
        page.locator(f"{live_map}:not(.outdated)").wait_for()
        page.evaluate(f"window.before = {picture}")
        far = 20 if float(slider.input_value()) > 1.5 else 170
        click = partial(slider.click, position={"x": far + _pauses.uniform(0, 80), "y": 8})
        times.append(_until(page, click, f"{picture} != window.before"))
    return times


def _interactions(page: Page) -> Times:
    times: Times = defaultdict(list)
    for name, painted in [*_PAINTED.items()] * _REPEATS:
        times[f"To {name}"].append(_until(page, sidebar_link(page, name).click, painted))
    visit(page, "Images")
    for _ in range(_REPEATS):
        before = page.locator(".title").first.inner_text().split(",")[0] + ","
        step = page.get_by_test_id("stNumberInputStepUp").first.click
        times["Next series"].append(_until(page, step, f"!drawn({before!r})"))
    visit(page, "Wavelet")
    times["Drag"] = page.get_by_role("slider", name="Low-frequency threshold").evaluate(_DRAG)
    page.wait_for_timeout(1500)
    times["Slider let go, to the new map"] = _new_maps(page)
    visit(page, "Embedding")
    _selections(page, times)
    return times


def _train(page: Page, url: str, condition: str) -> float:
    """Seconds from Start until the condition holds."""
    page.goto(url)
    settle(page)
    return _until(page, page.get_by_role("button", name="Start").click, condition) / 1000


def _two_runs(page: Page, url: str, name: str) -> list[float]:
    """Seconds from Start to the result for two quick methods, and on to the second one's UMAP."""
    return [
        _train(page, f"{url}/Train?data={name}&method=kmeans", _FINISHED.format("k-means")),
        _train(page, f"{url}/Train?data={name}", _FINISHED.format("GW-Fusion")),
        _until(page, sidebar_link(page, "Embedding").click, "drawn('UMAP by cluster')") / 1000,
    ]


def main() -> None:
    """Print the tables."""
    with tempfile.TemporaryDirectory() as home, chromium() as browser, serve(Path(home)) as server:
        columns, page = {}, laptop(browser)
        _train(page, f"{server.url}/Train?method=dc&steps=1", _FINISHED.format("GADF"))
        _two_runs(page, server.url, "GeneratedShapes")  # both workers are warm after this
        header(
            "Seconds", "Start to the result, k-means", "The same, GW-Fusion", "Embedding to UMAP"
        )
        for name in ("Coffee", "CBF", "Crop"):
            row(name, *_two_runs(page, server.url, name))
            columns[name] = _interactions(page) | {"Another k": _other_ks(page)}

        page.goto(f"{server.url}/Train?data=Coffee&method=dc&steps=1000000")
        page.get_by_role("button", name="Start").click()
        page.get_by_text("Reconstruction loss").wait_for()
        page.goto(f"{server.url}/Learn?data=Crop")
        columns["Crop, while training"] = _interactions(page)
        page.goto(f"{server.url}/Train?data=Coffee")
        stop = page.get_by_test_id("stMain").get_by_role("button", name="Stop").click
        page.get_by_text("Reconstruction loss").wait_for()
        stopped = _until(page, stop, "document.body.textContent.includes('was stopped after')")
        header("Milliseconds: median (first time)", *columns)
        for action in columns["CBF"]:
            taken = (column.get(action) for column in columns.values())
            row(action, *(f"{median(t[1:]):.0f} ({t[0]:.0f})" if t else "" for t in taken))
        print(f"\nFrom Stop to a saved run: {stopped / 1000:.1f} s.")

        header("From Start", "Seconds")
        for title, (query, condition) in _TRAININGS.items():
            row(title, _train(page, f"{server.url}/Train?{query}", condition))
            page.get_by_text("finished in").wait_for()


if __name__ == "__main__":
    main()
