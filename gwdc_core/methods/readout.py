"""From neighbours to clusters: a spectral read-out of the graph."""

import warnings

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from gwdc_core.methods.neighbours import rank_weights
from gwdc_core.methods.threads import one_thread

_UNIFORM_LINK = 0.1  # keeps a few outliers from taking an eigenvector for themselves
_EXTRA_VECTORS = (0, 1, 2, 3, 5)  # classes often split along a later eigenvector than the k-th
_STARTS = 3
_RESOLUTION = 0.5  # of modularity; 1 insists too much on clusters of equal size
_MOST_LINKS = 20
_TRIFLE = 0.02  # a share of links, or of series, too small to count


def k_means(points: np.ndarray, k: int, seed: int, starts: int = 10) -> np.ndarray:
    """scikit-learn's k-means on one thread, which is quicker at these sizes and repeatable."""
    with one_thread(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct points than k
        return KMeans(k, n_init=starts, random_state=seed).fit_predict(points)


def links_per_series(n: int, k: int) -> int:
    """How many neighbours to link: at most 20, and at most half of an average cluster."""
    return int(np.clip(n / (2 * k), min(3, max(1, n // k - 1)), _MOST_LINKS))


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
    with one_thread():
        if n <= max(200, 5 * count):
            dense = s[:, None] * (graph.toarray() + uniform) * s
            values, vectors = linalg.eigh(dense, subset_by_index=(n - count, n - 1))
        else:
            product = LinearOperator((n, n), lambda v: s * (graph @ (s * v) + uniform * (s @ v)))
            start = np.random.default_rng(0).random(n)
            values, vectors = eigsh(product, count, which="LA", tol=1e-4, v0=start)
    return values[::-1], vectors[:, ::-1]


def modularity(graph: sparse.csr_array, clusters: np.ndarray, resolution: float) -> float:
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


def leaks(values: np.ndarray) -> np.ndarray:
    """Per eigenvalue, about how much of a cluster's weight its cut would sever."""
    return np.maximum(1 - values * (1 + _UNIFORM_LINK), 0)


def spectral_clusters(vectors: np.ndarray, k: int, seed: int, starts: int = 1) -> np.ndarray:
    """k-means on the rows of the eigenvectors, each scaled to length 1."""
    return k_means(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), k, seed, starts)


def _islands(neighbours: np.ndarray, k: int) -> np.ndarray | None:
    """Exactly k groups whose members have each other as their nearest neighbours, if they exist."""
    neighbours = neighbours[:, :_MOST_LINKS]
    for m in (_MOST_LINKS, 14, 10, 7, 5, 4):  # a small group shows only when few are linked
        count, groups = connected_components(link(neighbours[:, :m], k))
        if count >= k:
            break
    sizes = np.bincount(groups)
    if count != k or sizes.min() < _TRIFLE * len(groups):
        return None
    free = np.arange(neighbours.shape[1]) < sizes[groups, None] - 1  # before its own run out
    strays = free & (groups[neighbours] != groups[:, None])
    share = np.bincount(groups, strays.sum(1)) / np.bincount(groups, free.sum(1))
    return groups if share.max() <= _TRIFLE else None


def read_out(neighbours: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Cut the neighbour graph into k clusters.

    k-means on the top k to k + 5 eigenvectors proposes partitions, and modularity picks one.
    """
    if k == 1 or k >= len(neighbours):
        return np.arange(len(neighbours)) % k
    graph = link(neighbours, k)
    _, vectors = spectrum(graph, k + _EXTRA_VECTORS[-1])
    candidates = [
        _polish(graph, spectral_clusters(vectors[:, : k + extra], k, (seed + start) % 2**32), k)
        for extra in _EXTRA_VECTORS
        for start in range(_STARTS)
    ]
    best = max(candidates, key=lambda c: (len(np.unique(c)), modularity(graph, c, _RESOLUTION)))
    # Modularity would rather halve a large group than set a small one apart, however distinct.
    severed = 1 - modularity(graph, best, 0)
    islands = _islands(neighbours, k) if severed > _TRIFLE else None
    return best if islands is None else islands
