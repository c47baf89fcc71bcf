"""Diagonal view: random filters slid along an image's diagonal. It sees only the images.

Pixel (i, j) relates time i to time j. A shape in the series is therefore a square patch on the
diagonal, and moves along it when the shape moves in time. Filters that visit only those patches
cost in proportion to the image's side, not its area. A feature is the share of places at which a
filter's response exceeds a threshold, as in the kernel view.
"""

from collections.abc import Iterator

import numpy as np

from gwdc_core.methods.threads import by_rows
from gwdc_core.methods.views.compiled import compiled, random_mixes

_TAPS = 7  # along each side of a patch
_SCALES = 6
_FILTERS = 96  # at each scale, for each unit of breadth
_THRESHOLDS = 3
_LOCAL_SHARE = 0.3  # of the filters count only near one time, so that when matters a little too
_LOCAL_REACH = 0.35  # of the side
_CHUNK = 2**17  # responses held at once, which then stay in a core's cache
MAX_EXAMPLES = 32
"""Thresholds are drawn from this many of the images that `fit` is given."""


def _patches(images: np.ndarray, dilations: np.ndarray) -> Iterator[np.ndarray]:
    """Per dilation, what the filters see at each place: (n, side, channels × inputs).

    A patch shows only how the series moves. The means of its rows add how high it lies.
    """
    n, channels, side, _ = images.shape
    pixels, levels = images.reshape(n, channels, -1), images.mean(3)
    for dilation in dilations:
        taps = np.arange(side)[:, None] + dilation * (np.arange(_TAPS) - _TAPS // 2)
        taps = taps.clip(0, side - 1)
        square = (taps[:, :, None] * side + taps[:, None]).reshape(side, -1)
        seen = np.concatenate((pixels.take(square, 2), levels.take(taps, 2)), 3)
        yield seen.swapaxes(1, 2).reshape(n, side, -1)


def fit(images: np.ndarray, rng: np.random.Generator, breadth: int) -> dict[str, np.ndarray]:
    """Draw filters and thresholds for float32 images (n, channels, side, side)."""
    examples = images[rng.permutation(len(images))[:MAX_EXAMPLES]]
    n, channels, side, _ = examples.shape
    many = breadth * _FILTERS
    dilations = np.geomspace(1, max(1, (side - 1) / (_TAPS - 1)), _SCALES).round().astype(np.int64)
    filters, thresholds = [], []
    for patches in _patches(examples, dilations):
        weights = rng.standard_normal((channels, _TAPS**2 + _TAPS, many), np.float32)
        weights[:, -_TAPS:] *= _TAPS**0.5 * (rng.random(many) < 0.5)
        weights = (weights * random_mixes(rng, many, channels).T[:, None]).reshape(-1, many)
        picked = patches.reshape(n * side, -1)[rng.integers(n * side, size=(_THRESHOLDS, many))]
        filters.append(weights)
        thresholds.append(np.einsum("tfi,if->tf", picked, weights))
    centres = np.where(rng.random((_SCALES, many)) < _LOCAL_SHARE, rng.random((_SCALES, many)), -1)
    return {
        "dilations": dilations,
        "filters": np.stack(filters),
        # The margin keeps rounding from deciding on which side a flat stretch falls.
        "thresholds": np.stack(thresholds) + 1e-3 * examples.max(),
        "centres": centres.astype(np.float32),
    }


@compiled
def _above(responses: np.ndarray, thresholds: np.ndarray, window: np.ndarray) -> np.ndarray:
    """(n, thresholds, filters): the window's weight at the places that exceed each threshold."""
    n, places, filters = responses.shape
    result = np.zeros((n, len(thresholds), filters), np.float32)
    for i in range(n):
        for place in range(places):
            response, weight = responses[i, place], window[place]
            for t in range(len(thresholds)):
                total, threshold = result[i, t], thresholds[t]
                for f in range(filters):
                    total[f] += weight[f] * np.float32(response[f] > threshold[f])
    return result


def features(
    images: np.ndarray,
    dilations: np.ndarray,
    filters: np.ndarray,
    thresholds: np.ndarray,
    centres: np.ndarray,
) -> np.ndarray:
    """(n, scales × thresholds × filters) proportions."""
    side, centres = images.shape[-1], centres[:, None]
    distance = np.abs(np.linspace(0, 1, side, dtype=np.float32)[:, None] - centres)
    windows = np.where(centres < 0, 1, (1 - distance / _LOCAL_REACH).clip(1e-4))
    windows /= windows.sum(1, keepdims=True)

    def shares(some: np.ndarray) -> np.ndarray:
        result = np.empty((len(some), *thresholds.shape), np.float32)
        step = max(1, _CHUNK // windows[0].size)
        for start in range(0, len(some), step):
            rows = slice(start, start + step)
            for scale, patches in enumerate(_patches(some[rows], dilations)):
                result[rows, scale] = _above(
                    patches @ filters[scale], thresholds[scale], windows[scale]
                )
        return result

    return by_rows(shares, images).reshape(len(images), -1)
