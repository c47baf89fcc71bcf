"""Describe series by some views: learn them into a model's state, and embed by that state."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from gwdc_core.methods.fitted import under
from gwdc_core.methods.graph.neighbours import View
from gwdc_core.methods.options import PATTERN_VIEWS, SIMILARITIES, FusionSettings
from gwdc_core.methods.views import (
    activity,
    condense,
    course,
    diagonal,
    kernel,
    level,
    slope,
    word,
)
from gwdc_core.resample import to_length, typical_length
from gwdc_core.series import Series, take
from gwdc_core.settings import declared

_CONDENSED = {
    "kernel": kernel,
    "slope": slope,
    "word": word,
    "activity": activity,
    "level": level,
    "image": diagonal,
    "shade": word,
    "shade_slope": slope,
}
OF_IMAGES = ("image", "shade", "shade_slope")
"""These see only the enhanced images. The last two read each row's brightness as a series."""
_AMONG_PATTERNS = {"image": 0.25, "network": 0.25}  # at full weight they drag the others down
_ABOUT = {name: declared(FusionSettings)[f"{name}_view"].help for name in PATTERN_VIEWS}
_ABOUT |= {name: similarity.meaning for name, similarity in SIMILARITIES.items()}
_ABOUT |= {"network": "A network trained on the enhanced images."}
_ABOUT |= {"shade": "Counts of Fourier words in the brightness of the images' rows."}
_ABOUT |= {"shade_slope": "How often small patterns occur in the changes of that brightness."}
_BREADTH = {"fast": 1, "balanced": 3, "best": 3}
_MAX_STEPS = 4096  # longer series are averaged down
_CHUNK = 2000


def views_in(state: dict[str, np.ndarray]) -> tuple[View, ...]:
    """The views learnt so far, with their columns in the embedding."""
    names, widths = state["view_names"].tolist(), state["view_widths"].tolist()
    weights = _AMONG_PATTERNS if state["similarity"] == "patterns" else {}
    return tuple(
        View(name, slice(end - width, end), weights.get(name, 1), _ABOUT[name], name in _CONDENSED)
        for name, width, end in zip(names, widths, accumulate(widths), strict=True)
    )


def embed(settings: FusionSettings, state: dict[str, np.ndarray], series: Series) -> np.ndarray:
    """Scaled series in all the views learnt so far, side by side."""
    parts = []
    for start in range(0, len(series), _CHUNK):
        describer = Describer(settings, state, series[start : start + _CHUNK])
        parts.append(np.hstack([describer.embed(name) for name in state["view_names"].tolist()]))
    return np.vstack(parts)


@dataclass
class Describer:
    """Describes some scaled series, by the views' part of a model's state."""

    settings: FusionSettings
    state: dict[str, np.ndarray]
    series: Series

    def learn(self, name: str) -> np.ndarray:
        """Add a view to the state, and return the series' embedding in it."""
        self.state.setdefault("length", np.array(typical_length(self.series, _MAX_STEPS)))
        if name in _CONDENSED:
            self._keep(name, self._fit(name))
            features = self._features(name)
            projection = condense.fit(features)
            self._keep(f"{name}_projection", projection)
            embedding = condense.apply(features, **projection)
        else:
            if name == "values":
                self._keep(name, course.fit_scale(self._stacked))
            embedding = self.embed(name)
        self.state["view_names"] = np.array([*self.state.get("view_names", ()), name])
        self.state["view_widths"] = np.array([*self.state.get("view_widths", ()), len(embedding.T)])
        return embedding

    def embed(self, name: str) -> np.ndarray:
        """The series in a view that has been learnt."""
        if name == "network":
            from gwdc_core.methods.views.network import SavedNetwork

            return SavedNetwork(self.settings, self.state).embed(self.series)
        if name == "profile":
            return course.profiles(self._stacked)
        if name == "values":
            return course.values(self._stacked, **under(name, self.state))
        return condense.apply(self._features(name), **under(f"{name}_projection", self.state))

    def _fit(self, name: str) -> dict[str, np.ndarray]:
        rng = np.random.default_rng([int(self.state["seed"]), *name.encode()])
        # The image views stay narrow, because a live map waits for them.
        breadth = 1 if name in OF_IMAGES else _BREADTH[self.settings.effort]
        if name != "image":
            return _CONDENSED[name].fit(self._signals(name), rng, breadth)
        from gwdc_core.methods.image_feed import channel_mix  # only images need torch

        self.state["mix"] = channel_mix(self.series)
        some = take(self.series, rng.permutation(len(self.series))[: diagonal.MAX_EXAMPLES])
        return diagonal.fit(self._of_images(some, np.asarray), rng, breadth)

    def _features(self, name: str) -> np.ndarray:
        if name == "image":
            return self._seen[0]
        return _CONDENSED[name].features(self._signals(name), **under(name, self.state))

    def _signals(self, name: str) -> np.ndarray:
        return self._seen[1] if name in OF_IMAGES else self._stacked

    @cached_property
    def _stacked(self) -> np.ndarray:
        return to_length(self.series, int(self.state["length"]))

    @cached_property
    def _seen(self) -> tuple[np.ndarray, np.ndarray]:
        """The image view's features and the shades, for which each image is drawn only once."""
        arrays, side = under("image", self.state), self.settings.image_size

        def look(images: np.ndarray) -> np.ndarray:
            shades = _shades(images).reshape(len(images), -1)
            return np.hstack((diagonal.features(images, **arrays), shades))

        features, shades = np.hsplit(
            self._of_images(self.series, look), [arrays["thresholds"].size]
        )
        return features, np.ascontiguousarray(shades).reshape(len(shades), -1, side)

    def _of_images(self, series: Series, look: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        from gwdc_core.methods.image_feed import ImageFeed
        from gwdc_core.methods.training import pick_device

        feed = ImageFeed(self.settings, self.state["mix"], pick_device(self.settings.device))
        return feed.describe(series, lambda images: look(images.cpu().numpy()))

    def _keep(self, prefix: str, arrays: dict[str, np.ndarray]) -> None:
        self.state |= {f"{prefix}.{key}": array for key, array in arrays.items()}


def _shades(images: np.ndarray) -> np.ndarray:
    """Each row's mean, standardised: (n, channels, side). Rounding must not pass for a shade."""
    means = images.mean(3)
    return (means - means.mean(2, keepdims=True)) / (means.std(2, keepdims=True) + 1e-4)
