"""Bring series to a given length. Serves NumPy arrays and torch tensors alike."""

from typing import Any, TypeVar

import numpy as np

from gwdc_core.series import Series, by_length, lengths_of, n_channels

Values = TypeVar("Values", bound=Any)


def segment_bounds(length: int, size: int) -> np.ndarray:
    """The size + 1 edges of PAA's segments: whole time steps, as equal as they can be."""
    return np.linspace(0, length, size + 1).astype(np.int64)


def resample(x: Values, size: int) -> Values:
    """(..., length) to (..., size): PAA of a longer series, linear interpolation of a shorter."""
    length = x.shape[-1]
    if length == size:
        return x
    like = getattr(x, "new_tensor", lambda weights: weights.astype(x.dtype))
    if length < size:
        place = np.linspace(0, length - 1, size)
        below = place.astype(np.int64)
        start = x[..., below]
        return start + like(place - below) * (x[..., np.minimum(below + 1, length - 1)] - start)
    # Working from the first value keeps a constant series exactly constant.
    first, bounds = x[..., :1], segment_bounds(length, size)
    totals = (x - first).cumsum(-1)[..., np.maximum(bounds - 1, 0)]
    return first + (totals[..., 1:] - totals[..., :-1]) / like(np.diff(bounds))


def typical_length(series: Series, most: int) -> int:
    """The median length, kept between 2 and `most`."""
    return int(np.clip(np.median(lengths_of(series)), 2, most))


def to_length(series: Series, length: int) -> np.ndarray:
    """All series resampled into one float32 array (n, channels, length)."""
    result = np.empty((len(series), n_channels(series), length), np.float32)
    for rows, block in by_length(series, 512):
        result[rows] = resample(block, length)
    return result
