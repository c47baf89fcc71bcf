"""Level view: each channel's coarse course.

With several channels, how high each lies is often what tells series apart, and the kernels, whose
weights sum to zero, are blind to it.
"""

import numpy as np

from gwdc_core.resample import resample

_STEPS = 16


def fit(x: np.ndarray, rng: np.random.Generator, breadth: int) -> dict[str, np.ndarray]:
    """There is nothing to learn."""
    return {}


def features(x: np.ndarray) -> np.ndarray:
    """(n, channels × at most 16) means."""
    return resample(x, min(x.shape[2], _STEPS)).reshape(len(x), -1)
