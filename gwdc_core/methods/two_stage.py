"""What DC and DeTSEC share: an autoencoder first, then refinement around clusters."""

from dataclasses import dataclass

import numpy as np

from gwdc_core.methods.base import Clusterer
from gwdc_core.methods.checks import finite
from gwdc_core.methods.graph.centres import centres_of, k_means
from gwdc_core.methods.graph.choose_k import suggest_k
from gwdc_core.methods.graph.graph import Graph
from gwdc_core.methods.options import TwoStageSettings
from gwdc_core.methods.progress import Snapshot
from gwdc_core.methods.teacher import at_width, teach
from gwdc_core.series import Series
from gwdc_core.settings import values_of

_MAX_WATCHED = 600


@dataclass(kw_only=True, eq=False, repr=False)
class TwoStageClusterer(Clusterer, TwoStageSettings):
    """A method whose clusters come from the neighbour graph or, as published, from k-means."""

    @property
    def _read_out(self) -> str:
        return self.read_out or {"quick": "graph", "paper": "kmeans"}[self.preset]

    def _lesson(self, series: Series, views: tuple[str, ...], width: int = 0) -> np.ndarray:
        """What the teacher says of the series, (n, d), at `width` if one is given.

        The paper preset has no teacher, so there d is 0.
        """
        lesson = np.empty((len(series), 0), np.float32)
        if self.preset == "quick":
            lesson = teach(series, views, self._seed, values_of(self))
            lesson = at_width(lesson, width) if width else lesson
        self.state_["projected"] = np.array(lesson.shape[1])
        return lesson

    def _partition(self, graph: Graph, k: int) -> np.ndarray:
        if self._read_out == "kmeans":
            return k_means(graph.embedding, k, self._seed)
        return super()._partition(graph, k)

    def _clusters_so_far(self, embedding: np.ndarray) -> np.ndarray:
        """Clusters of an embedding in training, numbered without gaps."""
        graph = Graph.connect(finite(embedding))
        k = self.n_clusters or int(self.state_.get("k", 0)) or suggest_k(graph.core).k
        found = self._partition(graph.core, min(k, len(graph.anchors)))
        return np.unique(graph.spread(found), return_inverse=True)[1]

    def _refinement_clusters(self, embedding: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The clusters (n,) that refinement pulls towards, and their centroids (k, d)."""
        clusters = self._clusters_so_far(embedding)
        k = int(clusters.max()) + 1
        self.state_.setdefault("k", np.array(self.n_clusters or k))
        return clusters, centres_of(embedding, clusters, k)

    def _watched(self, n: int) -> np.ndarray:
        """The series that snapshots follow."""
        return self._sample(n, _MAX_WATCHED)

    def _snapshot(
        self,
        rows: np.ndarray,
        embedding: np.ndarray,
        example: np.ndarray | None = None,
        clusters: np.ndarray | None = None,
    ) -> Snapshot:
        clusters = self._clusters_so_far(embedding) if clusters is None else clusters
        return Snapshot(rows, finite(embedding), clusters, example)
