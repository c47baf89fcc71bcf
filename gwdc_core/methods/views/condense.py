"""Turn a view's features into a short unit vector, so that distance means cosine distance."""

import numpy as np
from scipy import linalg

from gwdc_core.methods.threads import one_thread

COMPONENTS = 64
_SPARE = 32
_PASSES = 3


def _leading_axes(matrix: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The top right singular vectors (features, k) and values, by subspace iteration.

    Orthogonalising through the small Gram matrix takes a fraction of the time of the QR or LU
    steps in a general randomised SVD, and is accurate enough for the leading components.
    """
    scores = rng.standard_normal((len(matrix), COMPONENTS + _SPARE), np.float32)
    for _ in range(_PASSES):
        axes = _orthogonal(matrix.T @ scores)[0]
        scores, rotation, values = _orthogonal(matrix @ axes)
    return (axes @ rotation)[:, :COMPONENTS], values[:COMPONENTS]


def _orthogonal(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An orthonormal basis of the columns, with their right singular vectors and values."""
    wide = columns.astype(np.float64)
    gram = wide.T @ wide
    with one_thread():  # SciPy's threads would spin against NumPy's, which has its own BLAS
        squares, rotation = linalg.eigh(gram, driver="evd")
    kept = np.flatnonzero(squares >= 1e-9 * squares[-1])[::-1]
    values = np.sqrt(squares[kept].clip(1e-30)).astype(np.float32)
    rotation = rotation[:, kept].astype(np.float32)
    return columns @ (rotation / values), rotation, values


def fit(features: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Standardise, keep the principal components, and divide each by the root of its spread."""
    mean = features.mean(0)
    centred = features - mean
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
    weight = np.where(spread > 1e-5, 1 / spread.clip(1e-5), 0).astype(np.float32)
    axes, values = _leading_axes(np.multiply(centred, weight, out=centred), rng)
    return {"mean": mean, "axes": weight[:, None] * axes / np.sqrt(values)}


def apply(features: np.ndarray, mean: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """(n, features) to unit vectors (n, at most 64)."""
    projected = (features - mean) @ axes
    return projected / np.linalg.norm(projected, axis=1, keepdims=True).clip(1e-20)
