"""GW-Fusion: link series under each meaning of alike, and take the clearest cut."""

from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np

from gwdc_core.errors import UserError
from gwdc_core.methods.base import Clusterer
from gwdc_core.methods.checks import check_k, finite
from gwdc_core.methods.graph import readout
from gwdc_core.methods.graph.graph import Graph, by_size
from gwdc_core.methods.graph.links import links_per_series
from gwdc_core.methods.graph.neighbours import View, nearest
from gwdc_core.methods.options import PATTERN_VIEWS, SIMILARITIES, FusionSettings
from gwdc_core.methods.progress import Reporter
from gwdc_core.methods.views.describe import OF_IMAGES, Describer, embed, views_in
from gwdc_core.series import Series, count_distinct, flat_ones, n_channels, scale, take

_MAX_FITTED = 2000  # series that thresholds and components are learnt from
_SCALING = {"profile": "series", "values": "channel"}  # what "auto" means there


@dataclass(kw_only=True, eq=False, repr=False)
class GWFusion(Clusterer, FusionSettings):
    """Cluster series by their patterns, profile, values or images. Nothing is trained.

    After `fit`, also: `similarity_`, the one that was taken; `runners_up_`, the next best pairs
    of similarity and k that give other groups; `views_`, the parts of `embedding_`; and
    `has_flat_`, whether one cluster holds the flat series.
    """

    @property
    def similarity_(self) -> str:
        """What "alike" means in this result."""
        return str(self.state_["similarity"])

    @property
    def runners_up_(self) -> list[tuple[str, int]]:
        """Other (similarity, k) that the data supports, the best first."""
        names, ks = self.state_["runners_up.names"], self.state_["runners_up.ks"]
        return list(zip(names.tolist(), ks.tolist(), strict=True))

    @property
    def views_(self) -> tuple[View, ...]:
        """The views in use, with their columns in the embedding."""
        return views_in(self.state_)

    def contributions(self, clusters: np.ndarray) -> dict[str, dict[str, float]]:
        """Per view, the share of the merged graph's links that the view has too ("links"), and
        the share of its own links that stay inside a cluster ("agreement")."""
        core = self.graph_.core
        points, found = core.embedding, clusters[self.anchors_]
        rows = self._sample(len(points), 500)
        m = links_per_series(len(points), int(clusters.max()) + 1)
        result = {}
        for view in self.views_:
            own = nearest(points[rows], points, [view], rows, m)
            result[view.name] = {
                "links": float((core.neighbours[rows, :m, None] == own[:, None]).any(2).mean()),
                "agreement": float((found[own] == found[rows, None]).mean()),
            }
        return result

    def _cluster(self, series: Series, order: np.ndarray, report: Reporter) -> None:
        """Try the similarities on a sample of the series that move, then place the others."""
        flat = self._flat_group(series)
        moving = np.flatnonzero(~flat)
        rows = moving[self._anchor_sample(len(moving))]
        trials: dict[str, Self] = {}
        for name in self._similarities():
            if not (trials and report.stopped):
                trials[name] = self._try(name, take(series, rows), report)
        report("Choosing the clearest groups", 0.7)
        taken, others = self._choose({name: t.graph_ for name, t in trials.items()}, flat.mean())
        self.state_, sampled = trials[taken.graph].state_, trials[taken.graph].graph_
        self.state_["runners_up.names"] = np.array([option.graph for option in others], str)
        self.state_["runners_up.ks"] = np.array([option.k + flat.any() for option in others], int)

        embedding = np.empty((len(series), sampled.embedding.shape[1]), np.float32)
        embedding[order[rows]] = sampled.embedding
        rest = np.setdiff1d(np.arange(len(series)), rows)
        for start in range(0, len(rest), _MAX_FITTED):
            report("Placing the other series", 0.75 + 0.2 * start / len(rest))
            part = rest[start : start + _MAX_FITTED]
            scaled = scale(take(series, part), self._scaling, self.state_["scaling"])
            embedding[order[part]] = finite(self._embed(scaled))
        self.graph_ = sampled.within(embedding, order[rows], order[flat])
        self.labels_ = by_size(self.graph_.spread(taken.clusters[sampled.anchors]))

    def _flat_group(self, series: Series) -> np.ndarray:
        """The flat series, unless the others are too few to form the remaining clusters."""
        flat, needed = flat_ones(series), max(1, (self.n_clusters or 2) - 1)
        moving = (series[row] for row in np.flatnonzero(~flat))
        return flat & (self.n_clusters != 1 and count_distinct(moving, needed) >= needed)

    def _similarities(self) -> list[str]:
        if self.similarity != "auto":
            return [self.similarity]
        if self.scaling == "auto":
            return ["patterns", "profile", "values"]
        return ["patterns", "profile" if self.scaling == "series" else "values"]

    def _try(self, similarity: str, series: Series, report: Reporter) -> Self:
        """A copy of this model with the graph of the series under one similarity."""
        trial = copy(self)
        trial.state_ = self.state_ | {"similarity": np.array(similarity)}
        embedding = trial._fit(trial._fit_scaling(series), report)
        trial.graph_ = Graph.connect(finite(embedding), trial.views_)
        return trial

    def _choose(
        self, graphs: dict[str, Graph], flat_share: float
    ) -> tuple[readout.Option, list[readout.Option]]:
        """The cut of the series that move, and the runners-up."""
        if k := self.n_clusters:
            check_k(k, max(len(graph.anchors) for graph in graphs.values()) + (flat_share > 0))
            k = readout.beside_flat(graphs, k, flat_share)
            options = readout.by_clarity(
                {n: g for n, g in graphs.items() if len(g.anchors) >= k}, k
            )
            taken = options[0]
        else:
            options = readout.by_support(graphs)
            name = options[0].graph
            (taken,) = readout.by_clarity({name: graphs[name]}, options[0].k)
        return taken, readout.runners_up(options, taken)

    def _cut(self, k: int) -> np.ndarray:
        if k == 1:
            return np.zeros(len(self.embedding_), np.int64)
        flat_share = self.has_flat_ * self.graph_.copies[-1] / len(self.embedding_)
        return super()._cut(readout.beside_flat({"": self.graph_.core}, k, flat_share))

    def _view_names(self, channels: int) -> list[str]:
        if self.similarity_ == "images":
            return list(OF_IMAGES)
        if self.similarity_ != "patterns":
            return [self.similarity_]
        unsuited = "level" if channels == 1 else "activity"
        names = [n for n in PATTERN_VIEWS if getattr(self, f"{n}_view") and n != unsuited]
        if not names:
            raise UserError(f"Switch on at least one view. This data has no {unsuited} view.")
        return names

    def _fit(self, series: Series, report: Reporter) -> np.ndarray:
        fitted = self._sample(len(series), _MAX_FITTED)
        rest = np.setdiff1d(np.arange(len(series)), fitted)
        stage = f"Comparing {SIMILARITIES[self.similarity_].title.lower()}"
        names, parts = self._view_names(n_channels(series)), list[np.ndarray]()
        start = 0.0 if self.similarity_ == self._similarities()[0] else 0.6
        describer = Describer(self, self.state_, take(series, fitted))
        for name in names:
            if report(stage, max(start, 0.6 * len(parts) / len(names))) and parts:
                break
            parts.append(describer.learn(name))
        embedding = np.empty((len(series), self.views_[-1].columns.stop), np.float32)
        embedding[fitted] = np.hstack(parts)
        if len(rest):
            embedding[rest] = self._embed(take(series, rest))
        return embedding

    def _embed(self, series: Series) -> np.ndarray:
        return embed(self, self.state_, series)

    def _explain(self, series: Series, direction: np.ndarray) -> np.ndarray | None:
        last = self.views_[-1]
        if last.name != "network":
            return None
        from gwdc_core.methods.views.network import SavedNetwork  # only format 1 needs torch here

        return SavedNetwork(self, self.state_).saliency(series[0], direction[last.columns])

    @property
    def _scaling(self) -> str:
        return _SCALING.get(self.similarity_, "auto") if self.scaling == "auto" else self.scaling
