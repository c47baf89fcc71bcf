"""Slope view: the kernel view of the series' first differences."""

import numpy as np

from gwdc_core.methods.views import kernel


def fit(x: np.ndarray, rng: np.random.Generator, breadth: int) -> dict[str, np.ndarray]:
    """Draw kernels for the differences."""
    return kernel.fit(np.diff(x), rng, breadth)


def features(x: np.ndarray, **arrays: np.ndarray) -> np.ndarray:
    """(n, 3 × kernels) proportions."""
    return kernel.features(np.diff(x), **arrays)
