"""Timing, and printing a Markdown table a row at a time."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """Seconds on the clock, and the result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def best_of(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several runs, which is a warm one."""
    return min(timed(work)[0] for _ in range(repeats))


def row(*cells: object) -> None:
    """One line of a table."""
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def header(*titles: str) -> None:
    """The top of a table."""
    print()
    row(*titles)
    row(*["---"] * len(titles))
