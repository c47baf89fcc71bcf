"""The contract that every method keeps."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from gwdc_core.errors import UserError
from gwdc_core.methods import readout
from gwdc_core.methods.choose_k import Suggestion, suggest_k
from gwdc_core.methods.neighbours import WHOLE, View, nearest, votes
from gwdc_core.methods.options import ClusterSettings
from gwdc_core.methods.progress import Callback, Reporter, Snapshot
from gwdc_core.series import Series, as_series, fit_scaling, n_channels, scale
from gwdc_core.settings import values_of

MOST_ANCHORS = 5000
"""Above this many series a random sample is clustered, and the others join their neighbours."""
_MOST_WATCHED = 600
_FITTED = ("embedding_", "labels_", "anchors_", "neighbours_")


@dataclass(kw_only=True, eq=False, repr=False)
class Clusterer(ClusterMixin, TransformerMixin, BaseEstimator, ClusterSettings):
    """Embeds series, finds each one's neighbours, and reads clusters out of those.

    A method implements `_fit` and `_embed`, and keeps all that it learns in `state_`, as arrays.

    After `fit`: `labels_` (n,), numbered by size; `embedding_` (n, d); `n_clusters_`, which is
    suggested from the data if `n_clusters` is None; `anchors_`, the distinct series that form the
    graph; `neighbours_` (n, m), each series' nearest anchors as positions in `anchors_`;
    and `stopped_`, whether the callback ended training early.
    """

    _last_stage = ("Forming clusters", 0.98)

    def _fit(self, series: Series, report: Reporter) -> np.ndarray:
        """Learn from the scaled series, and return their embedding."""
        raise NotImplementedError

    def _embed(self, series: Series) -> np.ndarray:
        """Embed scaled series, using only `state_`."""
        raise NotImplementedError

    def _explain(self, series: Series, direction: np.ndarray) -> np.ndarray | None:
        """What the model looked at in one scaled series, if it can tell."""
        return None

    def _partition(self, embedding: np.ndarray, neighbours: np.ndarray, k: int) -> np.ndarray:
        """Cut the anchors into k clusters."""
        return readout.read_out(neighbours, k, self._seed)

    @property
    def views_(self) -> tuple[View, ...]:
        """The parts of the embedding that are searched separately."""
        return WHOLE

    @property
    def n_clusters_(self) -> int:
        """The number of clusters found."""
        return int(self.labels_.max()) + 1

    def fit(self, X: Any, y: None = None, callback: Callback | None = None) -> Self:
        """Cluster (n, length), (n, channels, length) or a list of (channels, length).

        `y` is ignored. `callback` gets a `Progress` after every step, and returns True to stop.
        """
        values_of(self)
        series = as_series(X)
        fresh = np.random.default_rng().integers(2**32)
        self.state_: dict[str, np.ndarray] = {
            "seed": np.array(fresh if self.random_state is None else self.random_state),
            "scaling": fit_scaling(series, self.scaling),
        }
        series = self._scaled(series)
        self._check_k(self.n_clusters or 1, _count_distinct(series, self.n_clusters or 1))
        if len(series) < 2:
            raise UserError("Clustering needs at least 2 series; got 1.")
        report = Reporter(callback)
        self.embedding_ = _finite(self._fit(series, report))
        self.stopped_ = report.stopped
        report(*self._last_stage)
        self.anchors_, self.neighbours_ = self._connect(self.embedding_)
        # A method that trains around clusters has had to settle on k already.
        k = self.n_clusters or min(int(self.state_.get("k", 0)), len(self.anchors_))
        self.labels_ = self.recluster(k or self.suggest_k().k)
        report("Done", 1.0)
        return self

    def fit_transform(self, X: Any, y: None = None, **options: Any) -> np.ndarray:
        """Fit, and return `embedding_`."""
        return self.fit(X, **options).embedding_

    def transform(self, X: Any) -> np.ndarray:
        """Embed new series, as (n, d)."""
        return _finite(self._embed(self._accept(X)))

    def predict(self, X: Any) -> np.ndarray:
        """Assign new series to the clusters of their neighbours."""
        return self.assign(X, None)[0]

    def assign(self, X: Any, clusters: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """New series' clusters and confidence, by `labels_` or by the result of `recluster`."""
        embedding = self.transform(X)
        clusters = self.labels_ if clusters is None else clusters
        neighbours = nearest(embedding, self.embedding_[self.anchors_], self.views_)
        assigned = self._join(embedding, neighbours, clusters[self.anchors_])
        return assigned, self._support(neighbours, clusters[self.anchors_], assigned)

    def recluster(self, k: int) -> np.ndarray:
        """Cut the same embedding into k clusters, without training or changing the model."""
        self._check_k(k, len(self.anchors_))
        found = self._partition(self.embedding_[self.anchors_], self.neighbours_[self.anchors_], k)
        clusters = self._join(self.embedding_, self.neighbours_, found)
        clusters[self.anchors_] = found
        by_size = np.argsort(-np.bincount(clusters), kind="stable")
        return np.argsort(by_size)[clusters]

    def suggest_k(self) -> Suggestion:
        """A number of clusters that the embedding supports, with the evidence."""
        return suggest_k(self.embedding_[self.anchors_], self.neighbours_[self.anchors_])

    def confidence(self, clusters: np.ndarray) -> np.ndarray:
        """Per series, the share of its neighbours' weight that lies in its own cluster."""
        return self._support(self.neighbours_, clusters[self.anchors_], clusters)

    def most_similar(self, row: int, count: int) -> np.ndarray:
        """The positions of the fitted series that are nearest to this one."""
        return nearest(
            self.embedding_[[row]], self.embedding_, self.views_, np.array([row]), count
        )[0]

    def explain(self, one_series: np.ndarray, members: np.ndarray) -> np.ndarray | None:
        """What draws one series (channels, length) to the fitted series at `members`.

        DeTSEC gives its attention (2, length), forwards and backwards. An image encoder gives a
        saliency map (size, size) in 0..1. The other methods give None.
        """
        direction = self.embedding_[members].mean(0) - self.embedding_.mean(0)
        return self._explain(self._accept([one_series]), direction)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """All that was fitted, as plain arrays."""
        arrays = {f"state.{name}": array for name, array in self.state_.items()}
        return arrays | {name: getattr(self, name) for name in _FITTED}

    def restore(self, arrays: dict[str, np.ndarray]) -> Self:
        """Become the fitted model that `to_arrays` described."""
        self.state_ = {k.removeprefix("state."): v for k, v in arrays.items() if k not in _FITTED}
        for name in _FITTED:
            setattr(self, name, arrays[name])
        return self

    @property
    def _seed(self) -> int:
        return int(self.state_["seed"])

    def _scaled(self, series: Series) -> Series:
        return scale(series, self.scaling, self.state_["scaling"])

    def _accept(self, X: Any) -> Series:
        check_is_fitted(self, "labels_")
        series, expected = as_series(X), self.state_["scaling"].shape[1]
        if n_channels(series) != expected:
            raise UserError(
                f"The model was trained on {expected} channel(s), "
                f"and these series have {n_channels(series)}."
            )
        return self._scaled(series)

    def _sample(self, n: int, most: int) -> np.ndarray:
        """Sorted positions of at most `most` of n series. A smaller sample lies in a larger."""
        return np.sort(np.random.default_rng(self._seed).permutation(n)[:most])

    def _watched(self, n: int) -> np.ndarray:
        """The series that snapshots follow."""
        return self._sample(n, _MOST_WATCHED)

    def _snapshot(
        self,
        rows: np.ndarray,
        embedding: np.ndarray,
        example: np.ndarray | None = None,
        clusters: np.ndarray | None = None,
    ) -> Snapshot:
        embedding = _finite(embedding)
        if clusters is None:
            neighbours = self._mutual_neighbours(embedding)
            k = self.n_clusters or suggest_k(embedding, neighbours).k
            clusters = self._partition(embedding, neighbours, min(k, len(rows)))
        return Snapshot(rows, embedding, clusters, example)

    def _mutual_neighbours(self, embedding: np.ndarray) -> np.ndarray:
        return nearest(embedding, embedding, self.views_, np.arange(len(embedding)))

    def _connect(self, embedding: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sample = self._sample(len(embedding), max(MOST_ANCHORS, 20 * (self.n_clusters or 1)))
        coarse = np.round(embedding[sample] / self._tolerance(embedding)) + 0.0  # no -0.0
        first = {row.tobytes(): position for row, position in zip(coarse, sample, strict=True)}
        anchors = np.sort(list(first.values()))
        own = np.full(len(embedding), -1)
        own[anchors] = np.arange(len(anchors))
        return anchors, nearest(embedding, embedding[anchors], self.views_, own)

    def _join(self, embedding: np.ndarray, neighbours: np.ndarray, found: np.ndarray) -> np.ndarray:
        """An identical anchor's cluster, or else the one that the neighbours vote for."""
        offset = embedding - self.embedding_[self.anchors_[neighbours[:, 0]]]
        identical = np.abs(offset).max(1) <= 10 * self._tolerance(self.embedding_)
        return np.where(identical, found[neighbours[:, 0]], _votes(neighbours, found).argmax(1))

    @staticmethod
    def _support(neighbours: np.ndarray, found: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        return _votes(neighbours, found)[np.arange(len(clusters)), clusters]

    @staticmethod
    def _tolerance(embedding: np.ndarray) -> float:
        """Differences below this are rounding."""
        return max(1e-5 * float(np.abs(embedding).max()), 1e-30)

    @staticmethod
    def _check_k(k: int, distinct: int) -> None:
        if k > distinct:
            raise UserError(
                f"Cannot form {k} clusters: with this scaling and these settings there "
                f"{'is' if distinct == 1 else 'are'} only {distinct} distinct series. Lower k."
            )


def _votes(neighbours: np.ndarray, found: np.ndarray) -> np.ndarray:
    k = int(found.max()) + 1
    return votes(found[neighbours[:, : readout.links_per_series(len(found), k)]], k)


def _count_distinct(series: Series, enough: int) -> int:
    seen = set()
    for item in series:
        seen.add(item.tobytes())
        if len(seen) >= enough:
            break
    return len(seen)


def _finite(embedding: np.ndarray) -> np.ndarray:
    if not np.isfinite(embedding).all():
        raise UserError(
            "The embedding is not a number. Lower the learning rate, or scale the series so that "
            "their values are like those that the model was trained on."
        )
    return embedding.astype(np.float32, copy=False)
