"""One trial of some settings: a real fit with `similarity="images"`, on a sample of the series."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gwdc_core.data.dataset import Dataset
from gwdc_core.errors import UserError
from gwdc_core.imaging.transform import max_working_pixels
from gwdc_core.methods.image_feed import MAX_CHANNELS
from gwdc_core.methods.options import METHODS
from gwdc_core.series import Series

MAX_SHOWN = 500
MAX_JUDGED = 1000
_MILLISECONDS_PER_SERIES = 0.52  # the budget: a little over what a default image costs
_FEWEST = 24  # worth waiting for, however large the images
_NEAREST = 5
Values = dict[str, Any]


@dataclass(frozen=True)
class Fit:
    """Per series: its cluster, its embedding, and whether its five nearest share its cluster."""

    clusters: np.ndarray
    embedding: np.ndarray
    clear: np.ndarray

    def of(self, rows: Any) -> Self:
        """The same, for some of the series."""
        return type(self)(self.clusters[rows], self.embedding[rows], self.clear[rows])

    @property
    def k(self) -> int:
        """The number of clusters."""
        return len(np.unique(self.clusters))


Fitter = Callable[[Series, Values], Fit]


def effective(values: Values) -> Values:
    """Those settings that act on a trial, with defaults for any that are missing."""
    method = METHODS["fusion"]
    given = vars(method.settings()) | values | {"similarity": "images"}
    return {name: given[name] for name in method.applicable(given)}


def fit_images(series: Series, values: Values) -> Fit:
    """Cluster the series as a run with these settings does."""
    model = METHODS["fusion"].build(effective(values)).fit(series)
    clusters = model.labels_
    nearest = clusters[model.anchors_][model.neighbours_[:, :_NEAREST]]
    return Fit(clusters, model.embedding_, (nearest == clusters[:, None]).all(1))


def quality(fit: Fit, labels: np.ndarray | None) -> float:
    """NMI or, without labels, the share of clear series, averaged over the clusters.

    Each cluster counts alike, or splitting off a few outliers would look perfectly clear.
    """
    from gwdc_core.analysis.scores import nmi  # slow to import, and pages start without it

    if labels is not None:
        return nmi(labels, fit.clusters)
    shares = [fit.clear[fit.clusters == cluster].mean() for cluster in np.unique(fit.clusters)]
    return float(np.mean(shares)) if len(shares) > 1 else 0.0


def to_show(labelled: bool, n: int) -> int:
    """How many series the map may ever show. With labels, a third or more are held back."""
    return min(MAX_SHOWN, 2 * n // 3 if labelled else n)


@dataclass(frozen=True)
class Sample:
    """The positions of the series to fit. The first `scored` of them are shown or scored.

    Samples come from the two ends of one fixed shuffle, so no setting and no label decides which
    series are held back. Those may be fitted, as a fit sees no labels.
    """

    rows: np.ndarray
    scored: int

    @classmethod
    def for_map(cls, data: Dataset, values: Values) -> Self:
        """As many series as can be clustered in a moment."""
        rows = _shuffled(data)[: _affordable(data, values, MAX_SHOWN)]
        return cls(rows, min(len(rows), to_show(data.labels is not None, data.n_series)))

    @classmethod
    def for_judging(
        cls, data: Dataset, values: Values, held_back: bool, most: int = MAX_JUDGED
    ) -> Self:
        """More series. With `held_back`, only those that no map shows are scored."""
        rows = _shuffled(data)[::-1][: _affordable(data, values, most)]
        sample, unseen = cls(rows, len(rows)), data.n_series - to_show(True, data.n_series)
        return replace(sample, scored=min(len(rows), unseen)) if held_back else sample

    @property
    def shown(self) -> np.ndarray:
        """The positions of the series that are shown or scored."""
        return self.rows[: self.scored]

    def labels(self, data: Dataset, with_labels: bool) -> np.ndarray | None:
        """The labels of the scored series, if there are any and they are wanted."""
        return data.labels[self.shown] if with_labels and data.labels is not None else None


def _shuffled(data: Dataset) -> np.ndarray:
    return np.random.default_rng(0).permutation(data.n_series)


def _affordable(data: Dataset, values: Values, most: int) -> int:
    """How many series take as long as `most` plain ones, within the limit on pixels."""
    values = effective(values)
    size, channels = values["image_size"], min(data.n_channels, MAX_CHANNELS)
    # Roughly the milliseconds on a slow core: the graph, the filters, the pixels, then the scaling.
    cost = 0.2 + channels * (2e-3 * size + 4e-5 * size**2)
    cost += 1e-4 * data.n_channels * data.lengths.mean()
    k = values["n_clusters"] or 2
    in_time = max(int(most * _MILLISECONDS_PER_SERIES / cost), _FEWEST, 3 * k)
    in_memory = max_working_pixels() // (channels * size**2)
    count = min(data.n_series, most, in_time, in_memory)
    if count < min(data.n_series, 2 * k):
        remedy = "a smaller image size" if count == in_memory else "fewer clusters"
        raise UserError(f"Only {count} series fit here, too few for {k} clusters. Use {remedy}.")
    return count
