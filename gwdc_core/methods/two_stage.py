"""What DC and DeTSEC share: an autoencoder first, then refinement around clusters."""

from dataclasses import dataclass

import numpy as np

from gwdc_core.methods.base import Clusterer
from gwdc_core.methods.choose_k import suggest_k
from gwdc_core.methods.options import TwoStageSettings
from gwdc_core.methods.readout import k_means


@dataclass(kw_only=True, eq=False, repr=False)
class TwoStageClusterer(Clusterer, TwoStageSettings):
    """A method whose clusters come from the neighbour graph or, as published, from k-means."""

    @property
    def _read_out(self) -> str:
        return self.read_out or {"quick": "graph", "paper": "kmeans"}[self.preset]

    def _partition(self, embedding: np.ndarray, neighbours: np.ndarray, k: int) -> np.ndarray:
        if self._read_out == "kmeans":
            return k_means(embedding, k, self._seed)
        return super()._partition(embedding, neighbours, k)

    def _refinement_clusters(self, embedding: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The clusters (n,) that refinement pulls towards, and their centroids (k, d)."""
        neighbours = self._mutual_neighbours(embedding)
        if "k" not in self.state_:
            self.state_["k"] = np.array(self.n_clusters or suggest_k(embedding, neighbours).k)
        found = self._partition(embedding, neighbours, min(int(self.state_["k"]), len(embedding)))
        clusters = np.unique(found, return_inverse=True)[1]
        return clusters, np.stack([embedding[clusters == c].mean(0) for c in np.unique(clusters)])
