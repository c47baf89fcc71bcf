"""GW-Fusion: describe each series in several views, merge their neighbours, and cut the graph."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from gwdc_core.errors import UserError
from gwdc_core.methods.base import Clusterer
from gwdc_core.methods.neighbours import View, nearest
from gwdc_core.methods.options import FusionSettings
from gwdc_core.methods.progress import Reporter, Snapshot
from gwdc_core.methods.readout import links_per_series
from gwdc_core.methods.views import activity, condense, kernel, level, slope, word
from gwdc_core.resample import to_length, typical_length
from gwdc_core.series import Series, n_channels, take

if TYPE_CHECKING:
    from gwdc_core.methods.views.image import ImageView

_QUICK_VIEWS = {
    "kernel": kernel,
    "slope": slope,
    "word": word,
    "activity": activity,
    "level": level,
}
_BREADTH = {"fast": 1, "balanced": 3, "best": 6}
_IMAGE_WEIGHT = 0.25  # alone it is the weakest view; at full weight it drags the others down
_MOST_STEPS = 4096  # longer series are averaged down for the quick views
_MOST_FITTED = 2000  # series that thresholds, components and the image view are learnt from
_CHUNK = 2000


@dataclass(kw_only=True, eq=False, repr=False)
class GWFusion(Clusterer, FusionSettings):
    """Cluster series by the neighbours on which several views agree.

    Four quick views need no training. The fifth is a network on the enhanced images, which
    `effort="fast"` leaves out. More effort also draws more random features for the quick views.
    `embedding_` holds the views side by side, and `views_` says where.
    """

    @property
    def views_(self) -> tuple[View, ...]:
        """The views in use, with their columns in the embedding."""
        names, widths = self.state_["view_names"].tolist(), self.state_["view_widths"].tolist()
        return tuple(
            View(name, slice(end - width, end), _IMAGE_WEIGHT if name == "image" else 1.0)
            for name, width, end in zip(names, widths, accumulate(widths), strict=True)
        )

    def contributions(self, clusters: np.ndarray) -> dict[str, dict[str, float]]:
        """Per view, the share of the merged graph's links that the view has too ("links"), and
        the share of its own links that stay inside a cluster ("agreement")."""
        anchors, found = self.embedding_[self.anchors_], clusters[self.anchors_]
        rows = self._sample(len(anchors), 500)
        m = links_per_series(len(anchors), int(clusters.max()) + 1)
        merged = self.neighbours_[self.anchors_[rows], :m]
        result = {}
        for view in self.views_:
            own = nearest(anchors[rows], anchors, [view], rows, m)
            result[view.name] = {
                "links": float((merged[:, :, None] == own[:, None]).any(2).mean()),
                "agreement": float((found[own] == found[rows, None]).mean()),
            }
        return result

    def _fit(self, series: Series, report: Reporter) -> np.ndarray:
        unsuited = "level" if n_channels(series) == 1 else "activity"
        quick = [n for n in _QUICK_VIEWS if getattr(self, f"{n}_view") and n != unsuited]
        trains = self.image_view and self.effort != "fast"
        if not quick and not trains:
            raise UserError(
                "Switch on at least one view. The fast effort has no image view, "
                f"and this data has no {unsuited} view."
            )
        self.state_["length"] = np.array(typical_length(series, _MOST_STEPS))
        self.state_["view_names"], self.state_["view_widths"] = np.array([], str), np.array([], int)
        fitted, watched = self._sample(len(series), _MOST_FITTED), self._watched(len(series))
        sample = take(series, fitted)
        x = to_length(sample, int(self.state_["length"]))
        others = np.setdiff1d(np.arange(len(series)), fitted)
        embedding = np.empty((len(series), 0), np.float32)
        for done, name in enumerate(quick):
            share = done / len(quick) * (0.3 if trains else 0.9)
            if report(f"Computing the {name} view", share) and done:
                break
            known = self._fit_view(name, x)
            part = np.empty((len(series), known.shape[1]), np.float32)
            part[fitted] = known
            for start in range(0, len(others), _CHUNK):
                rows = others[start : start + _CHUNK]
                part[rows] = self._quick_view(name, take(series, rows))
                report(f"Computing the {name} view", share)
            embedding = np.hstack((embedding, part))
        if not trains or (report.stopped and quick):
            return embedding
        if quick:
            report("First clusters", 0.3, None, lambda: self._snapshot(watched, embedding[watched]))

        from gwdc_core.methods.views.image import WIDTH, ImageView  # only this view needs torch

        neighbours = None
        if quick:
            partners = links_per_series(len(fitted), self.n_clusters or 2)
            neighbours = self._mutual_neighbours(embedding[fitted])[:, :partners]
        image_view = ImageView.for_series(self, self.state_, sample)
        self._add_view("image", WIDTH)

        def snapshot() -> Snapshot:
            images = image_view.embed(take(series, watched))
            return self._snapshot(watched, np.hstack((embedding[watched], images)))

        image_view.fit(sample, neighbours, report, snapshot)
        return np.hstack((embedding, image_view.embed(series)))

    def _fit_view(self, name: str, x: np.ndarray) -> np.ndarray:
        """Learn a quick view from these series, and return their embedding in it."""
        rng = np.random.default_rng([self._seed, *name.encode()])
        arrays = _QUICK_VIEWS[name].fit(x, rng, _BREADTH[self.effort])
        features = _QUICK_VIEWS[name].features(x, **arrays)
        projection = condense.fit(features, rng)
        self.state_ |= {f"{name}.{key}": array for key, array in arrays.items()}
        self.state_ |= {f"{name}_projection.{key}": array for key, array in projection.items()}
        self._add_view(name, projection["axes"].shape[1])
        return condense.apply(features, **projection)

    def _add_view(self, name: str, width: int) -> None:
        self.state_["view_names"] = np.append(self.state_["view_names"], name)
        self.state_["view_widths"] = np.append(self.state_["view_widths"], width)

    def _stored(self, prefix: str) -> dict[str, np.ndarray]:
        return {
            k.partition(".")[2]: v for k, v in self.state_.items() if k.startswith(f"{prefix}.")
        }

    def _quick_view(self, name: str, series: Series) -> np.ndarray:
        x = to_length(series, int(self.state_["length"]))
        features = _QUICK_VIEWS[name].features(x, **self._stored(name))
        return condense.apply(features, **self._stored(f"{name}_projection"))

    def _image_view(self) -> ImageView:
        from gwdc_core.methods.views.image import ImageView

        return ImageView(self, self.state_)

    def _embed(self, series: Series) -> np.ndarray:
        chunks = [series[start : start + _CHUNK] for start in range(0, len(series), _CHUNK)]
        return np.hstack(
            [
                self._image_view().embed(series)
                if view.name == "image"
                else np.vstack([self._quick_view(view.name, chunk) for chunk in chunks])
                for view in self.views_
            ]
        )

    def _explain(self, series: Series, direction: np.ndarray) -> np.ndarray | None:
        last = self.views_[-1]
        if last.name != "image":
            return None
        return self._image_view().saliency(series[0], direction[last.columns])
