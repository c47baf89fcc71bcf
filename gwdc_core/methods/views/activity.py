"""Activity view: when a series moves, whatever the direction.

The other views count patterns wherever they occur. This one keeps their timing: it compares
profiles of absolute change with those of landmark series, by dynamic time warping in a band.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from gwdc_core.methods.threads import by_rows
from gwdc_core.methods.views.compiled import compiled
from gwdc_core.resample import resample

_STEPS = 64
_LANDMARKS = 128
_BAND = 0.15


@compiled
def warped_distances(profiles: np.ndarray, landmarks: np.ndarray, band: int) -> np.ndarray:
    """DTW from (n, steps) to (steps, m). Landmarks lie along the inner axis, so loops vectorise."""
    steps, m = landmarks.shape
    result = np.empty((len(profiles), m), np.float32)
    above, row = np.empty((steps + 1, m), np.float32), np.empty((steps + 1, m), np.float32)
    for n in range(len(profiles)):
        for j in range(steps + 1):
            for k in range(m):
                above[j, k], row[j, k] = 1e30 if j else 0, 1e30
        for i in range(steps):
            first, value = max(0, i - band), profiles[n, i]
            for k in range(m):
                row[first, k] = 1e30
            for j in range(first, min(steps, i + band + 1)):
                other, diagonal, up = landmarks[j], above[j], above[j + 1]
                left, out = row[j], row[j + 1]
                for k in range(m):
                    gap = value - other[k]
                    out[k] = gap * gap + min(diagonal[k], min(up[k], left[k]))
            above, row = row, above
        for k in range(m):
            result[n, k] = np.sqrt(above[steps, k])
    return result


def _profiles(x: np.ndarray) -> np.ndarray:
    """The standardised, smoothed size of each step: (n, at most 64)."""
    length = min(x.shape[2], 8 * _STEPS)
    smooth = gaussian_filter1d(resample(x[:, 0], length), max(length / 128, 0.5))
    change = resample(np.abs(np.diff(smooth)), min(length - 1, _STEPS))
    profile = np.sqrt(gaussian_filter1d(change, 1).clip(0))
    mean, spread = profile.mean(1, keepdims=True), profile.std(1, keepdims=True)
    # The floor keeps the rounding errors of a straight line from passing for a profile.
    return np.ascontiguousarray((profile - mean) / (spread + 1e-3 * mean + 1e-20))


def fit(x: np.ndarray, rng: np.random.Generator, breadth: int) -> dict[str, np.ndarray]:
    """Pick the landmarks. More of them add nothing, so breadth has no effect."""
    return {"landmarks": _profiles(x[rng.permutation(len(x))[:_LANDMARKS]]).T.copy()}


def features(x: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """(n, at most 128) distances."""
    return by_rows(warped_distances, _profiles(x), landmarks, max(1, int(_BAND * len(landmarks))))
