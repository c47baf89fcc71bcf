"""Turn a view's features into a short unit vector."""

import numpy as np
from scipy import linalg

from gwdc_core.methods.threads import by_rows

COMPONENTS = 64
_SPARE = 32
_PASSES = 3
_LIFT = 0.5  # of the median length


def _leading_axes(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The top right singular vectors (features, k), values and left ones, by subspace iteration.

    Orthogonalising through the small Gram matrix takes a fraction of the time of the QR or LU
    steps in a general randomised SVD, and is accurate enough for the leading components.
    """
    start = np.random.default_rng(0)  # the iteration forgets it
    scores = start.standard_normal((len(matrix), COMPONENTS + _SPARE), np.float32)
    for _ in range(_PASSES):
        axes = _orthogonal(by_rows(np.matmul, matrix.T, scores))[0]
        scores, rotation, values = _orthogonal(by_rows(np.matmul, matrix, axes))
    return (axes @ rotation)[:, :COMPONENTS], values[:COMPONENTS], scores[:, :COMPONENTS]


def _orthogonal(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An orthonormal basis of the columns, with their right singular vectors and values."""
    wide = columns.astype(np.float64)
    gram = wide.T @ wide
    squares, rotation = linalg.eigh(gram, driver="evd")
    kept = np.flatnonzero(squares >= 1e-9 * squares[-1])[::-1]
    values = np.sqrt(squares[kept].clip(1e-30)).astype(np.float32)
    rotation = rotation[:, kept].astype(np.float32)
    return columns @ (rotation / values), rotation, values


def fit(features: np.ndarray) -> dict[str, np.ndarray]:
    """Standardise, keep the principal components, and divide each by the root of its spread."""
    mean = features.mean(0)
    centred = features - mean
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
    weight = np.where(spread > 1e-5, 1 / spread.clip(1e-5), 0).astype(np.float32)
    axes, values, scores = _leading_axes(np.multiply(centred, weight, out=centred))
    lift = _LIFT * np.median(np.linalg.norm(scores * np.sqrt(values), axis=1))
    return {
        "mean": mean,
        "axes": weight[:, None] * axes / np.sqrt(values),
        "lift": np.array([lift]),
    }


def apply(features: np.ndarray, mean: np.ndarray, axes: np.ndarray, lift: np.ndarray) -> np.ndarray:
    """(n, features) to unit vectors (n, at most 65).

    Directions alone would scatter a dominant group, which lies around the mean, over the whole
    sphere. A constant last coordinate, the lift, keeps it together.
    """
    projected = by_rows(lambda rows: (rows - mean) @ axes, features)
    lifted = np.hstack((projected, np.tile(lift, (len(projected), 1))), dtype=np.float32)
    return lifted / np.linalg.norm(lifted, axis=1, keepdims=True).clip(1e-20)
