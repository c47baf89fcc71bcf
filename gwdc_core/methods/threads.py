"""Sharing work among the cores, or keeping it to one."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)


def one_thread() -> AbstractContextManager[object]:
    """Keep the numerical libraries to one thread, for work too small to share."""
    return _libraries().limit(limits=1)


def by_rows(loop: Callable[..., np.ndarray], x: np.ndarray, *arguments: Any) -> np.ndarray:
    """`loop(x, *arguments)`, with the rows of x shared among as many threads as BLAS may use.

    Plain threads are safe in a server and beside torch, which numba's own pool is not.
    """
    blas = _libraries().select(user_api="blas").info()
    threads = min([len(x), *(library["num_threads"] for library in blas)])
    with one_thread(), ThreadPoolExecutor(threads) as pool:
        parts = pool.map(lambda part: loop(part, *arguments), np.array_split(x, threads))
        return np.concatenate(list(parts))
