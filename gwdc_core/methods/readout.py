"""From neighbours to clusters: a spectral read-out of the graph, and a suggestion for k."""

import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from gwdc_core.methods.neighbours import rank_weights

_UNIFORM_LINK = 0.1  # keeps a few outliers from taking an eigenvector for themselves
_EXTRA_VECTORS = (0, 1, 2, 3, 5)  # classes often split along a later eigenvector than the k-th
_STARTS = 3
_RESOLUTION = 0.5  # of modularity; 1 insists too much on clusters of equal size
_CLEAR_GAP = 8
_MOST_SUGGESTED = 20

_threads = cache(ThreadpoolController)


def k_means(points: np.ndarray, k: int, seed: int, starts: int = 10) -> np.ndarray:
    """scikit-learn's k-means on one thread, which is quicker at these sizes and repeatable."""
    with _threads().limit(limits=1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct points than k
        return KMeans(k, n_init=starts, random_state=seed).fit_predict(points)


def links_per_series(n: int, k: int) -> int:
    """How many neighbours to link: at most 20, and at most half of an average cluster."""
    return int(np.clip(n / (2 * k), min(3, max(1, n // k - 1)), 20))


def link(neighbours: np.ndarray, k: int) -> sparse.csr_array:
    """The symmetric graph (n, n) of each series' nearest neighbours, weighted by rank."""
    neighbours = neighbours[:, : links_per_series(len(neighbours), k)]
    n, m = neighbours.shape
    weights = np.tile(rank_weights(m), n)
    graph = sparse.csr_array((weights, neighbours.ravel(), np.arange(n + 1) * m), (n, n))
    return (graph + graph.T).tocsr()


def spectrum(graph: sparse.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The top eigenvalues and eigenvectors of the normalised graph, largest first."""
    n = graph.shape[0]
    count, degree = min(count, n), graph.sum(1)
    uniform = _UNIFORM_LINK * degree.mean() / n
    s = 1 / np.sqrt(degree + uniform * n)
    with _threads().limit(limits=1):
        if n <= max(200, 5 * count):
            dense = s[:, None] * (graph.toarray() + uniform) * s
            values, vectors = linalg.eigh(dense, subset_by_index=(n - count, n - 1))
        else:
            product = LinearOperator((n, n), lambda v: s * (graph @ (s * v) + uniform * (s @ v)))
            start = np.random.default_rng(0).random(n)
            values, vectors = eigsh(product, count, which="LA", tol=1e-4, v0=start)
    return values[::-1], vectors[:, ::-1]


def modularity(graph: sparse.csr_array, clusters: np.ndarray, resolution: float = 1.0) -> float:
    """The share of links inside clusters, less `resolution` times the share due to chance."""
    inside = np.repeat(clusters, np.diff(graph.indptr)) == clusters[graph.indices]
    total = graph.data.sum()
    chance = ((np.bincount(clusters, graph.sum(1)) / total) ** 2).sum()
    return float(graph.data[inside].sum() / total - resolution * chance)


def _polish(graph: sparse.csr_array, clusters: np.ndarray, k: int) -> np.ndarray:
    """Move series to the cluster that most of their links lead to, never emptying one."""
    for _ in range(3):
        member = np.eye(k)[clusters]
        moved = (graph @ member + 0.6 * member).argmax(1)  # the bonus damps oscillation
        if (moved == clusters).all() or not np.bincount(moved, minlength=k).all():
            break
        clusters = moved
    return clusters


def _leaks(values: np.ndarray) -> np.ndarray:
    """Per eigenvector, about how much of a cluster's weight its cut would sever."""
    return np.maximum(1 - values * (1 + _UNIFORM_LINK), 0) + 0.005


def read_out(neighbours: np.ndarray, k: int, seed: int, starts: int = _STARTS) -> np.ndarray:
    """Cut the neighbour graph into k clusters.

    k-means on the top k to k + 5 eigenvectors proposes partitions, and modularity picks one.
    """
    if k == 1 or k >= len(neighbours):
        return np.arange(len(neighbours)) % k
    graph = link(neighbours, k)
    values, vectors = spectrum(graph, k + _EXTRA_VECTORS[-1])
    leaks = _leaks(values)
    # Exactly k well-separated groups are the answer, however unequal their sizes.
    extras = (0,) if leaks[k] > _CLEAR_GAP * leaks[k - 1] else _EXTRA_VECTORS
    candidates = []
    for extra in extras:
        points = vectors[:, : k + extra]
        points = points / np.linalg.norm(points, axis=1, keepdims=True)
        for start in range(starts):
            candidates.append(_polish(graph, k_means(points, k, (seed + start) % 2**32, 1), k))
    return max(candidates, key=lambda c: (len(np.unique(c)), modularity(graph, c, _RESOLUTION)))


@dataclass(frozen=True)
class Suggestion:
    """The evidence for each k: how much more a further cut would sever than the last one did."""

    ks: np.ndarray
    gaps: np.ndarray

    @property
    def k(self) -> int:
        """The k with the widest gap."""
        return int(self.ks[self.gaps.argmax()])


def suggest_k(neighbours: np.ndarray) -> Suggestion:
    """Suggest a number of clusters from the gaps in the graph's spectrum."""
    n = len(neighbours)
    if n < 4:
        return Suggestion(np.array([min(n, 2)]), np.ones(1))
    most = int(np.clip(n // 4, 2, _MOST_SUGGESTED))
    leaks = _leaks(spectrum(link(neighbours, 4), most + 1)[0]) + 0.02
    return Suggestion(np.arange(2, most + 1), leaks[2:] / leaks[1:-1])
