"""Trim padding and fill gaps."""

import numpy as np


def unpadded(series: np.ndarray) -> np.ndarray:
    """A (channels, length) series without the trailing points at which every channel is NaN."""
    present = np.flatnonzero(~np.isnan(series).all(axis=0))
    return series[:, : present[-1] + 1 if len(present) else 0]


def filled(series: np.ndarray) -> np.ndarray:
    """Straight lines across inner gaps, and the nearest value at the ends."""
    result = series.copy()
    for channel in result:
        known = np.isfinite(channel)
        # Quartering is exact, and keeps the slope between values near 1e308 finite.
        line = np.interp(np.flatnonzero(~known), np.flatnonzero(known), channel[known] / 4)
        channel[~known] = line * 4
    return result
