"""A data set's series as the pages show them: scaled, named, and grouped by class."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from gwdc_core.data import Dataset
from gwdc_core.series import Series, fit_scaling, scale, take
from gwdc_ui.colours import colour

_MOST_COLOURED = 100

by_digest: dict[Any, Any] = {Dataset: lambda data: data.digest}
"""For Streamlit's caches, which would otherwise hash only a sample of a large array."""


@st.cache_resource(max_entries=64, hash_funcs=by_digest, show_spinner=False)
def _scaling(data: Dataset, scaling: str) -> np.ndarray:
    return fit_scaling(data.series, scaling)


def scaled(data: Dataset, scaling: str, rows: Iterable[int]) -> Series:
    """These series, scaled as training scales them."""
    return scale(take(data.series, list(rows)), scaling, _scaling(data, scaling))


def one_channel(data: Dataset, scaling: str, rows: Iterable[int], channel: int) -> list[np.ndarray]:
    """One channel of each of these series, scaled."""
    return [series[channel] for series in scaled(data, scaling, rows)]


@st.cache_resource(max_entries=64, hash_funcs=by_digest, show_spinner=False)
def codes_of(data: Dataset) -> np.ndarray:
    """Each series' class as a number, which is also its colour. All 0 without labels."""
    if data.labels is None or data.classes is None:
        return np.zeros(data.n_series, int)
    position = {name: code for code, name in enumerate(data.classes)}
    return np.array([position[label] for label in data.labels.tolist()])


@dataclass(frozen=True)
class Group:
    """A class or a cluster."""

    name: str
    code: int
    rows: np.ndarray

    @property
    def colour(self) -> str:
        """Its colour on every page."""
        return colour(self.code)

    def sample(self, most: int) -> np.ndarray:
        """Up to `most` of its series, spread evenly through the data."""
        return self.rows[np.linspace(0, len(self.rows) - 1, min(most, len(self.rows))).astype(int)]


def with_others(parts: list[Group]) -> list[Group]:
    """The groups of a map. Past a hundred, the rest become one."""
    if len(parts) <= _MOST_COLOURED:
        return parts
    rest = np.concatenate([group.rows for group in parts[_MOST_COLOURED:]])
    return [*parts[:_MOST_COLOURED], Group("Others", 9, rest)]


def classes_of(data: Dataset, most: int | None = None) -> list[Group]:
    """The classes, or one group of all series if there are no labels."""
    codes, names = codes_of(data), list(data.classes or ["All series"])[:most]
    return [Group(name, code, np.flatnonzero(codes == code)) for code, name in enumerate(names)]


def examples_of(data: Dataset, most: int) -> list[Group]:
    """The first classes or, if there are not several, four series as groups of their own."""
    classes = classes_of(data, most)
    if len(classes) > 1:
        return classes
    return [Group(str(data.ids[row]), 0, row[None]) for row in classes[0].sample(4)]


def describe(data: Dataset, row: int) -> str:
    """A series' id, with its class if it has one."""
    return str(data.ids[row]) + ("" if data.labels is None else f", class {data.labels[row]}")


def colour_of(data: Dataset, row: int) -> str:
    """The colour of a series' class."""
    return colour(int(codes_of(data)[row]))


def say_if_cut(data: Dataset, most: int) -> None:
    """Note that only the first classes are drawn."""
    if len(data.classes or ()) > most:
        st.caption(f"Showing the first {most} of {len(data.classes or ()):,} classes.")
