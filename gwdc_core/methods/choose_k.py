"""Suggesting a number of clusters, without labels."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import pairwise_distances, silhouette_score

from gwdc_core.methods.readout import leaks, link, spectral_clusters, spectrum

_MOST_SUGGESTED = 20
_MOST_COMPARED = 800  # series that a silhouette is taken over
_SMALLEST_LEAK = 0.025  # below this, one clean cut is as good as another


@dataclass(frozen=True)
class Suggestion:
    """Two kinds of evidence for each k. Either alone does worse than their product."""

    ks: np.ndarray
    gaps: np.ndarray
    """How many times more links a further cut would sever than the cut into k did."""
    silhouettes: np.ndarray

    @property
    def evidence(self) -> np.ndarray:
        """Gap times silhouette."""
        return self.gaps * self.silhouettes.clip(1e-3)

    @property
    def k(self) -> int:
        """The k with the most evidence."""
        return int(self.ks[self.evidence.argmax()])


def suggest_k(embedding: np.ndarray, neighbours: np.ndarray) -> Suggestion:
    """Weigh every k from 2 to 20, for points (n, d) with their neighbours among themselves."""
    n = len(neighbours)
    if n < 4:
        return Suggestion(np.array([min(n, 2)]), np.ones(1), np.zeros(1))
    ks = np.arange(2, np.clip(n // 4, 2, _MOST_SUGGESTED) + 1)
    values, vectors = spectrum(link(neighbours, 4), ks[-1] + 1)
    severed = leaks(values) + _SMALLEST_LEAK
    rows = np.random.default_rng(0).permutation(n)[:_MOST_COMPARED]
    distances = pairwise_distances(embedding[rows])
    silhouettes = []
    for k in ks:
        clusters = spectral_clusters(vectors[rows, :k], k, 0, starts=2)
        several = len(np.unique(clusters)) > 1
        silhouettes.append(
            silhouette_score(distances, clusters, metric="precomputed") if several else 0
        )
    return Suggestion(ks, severed[2:] / severed[1:-1], np.array(silhouettes, float))
