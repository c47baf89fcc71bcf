"""Beside the pictures: the clusters that the current images give, and their score."""

import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
import streamlit as st

from gwdc_core.analysis.groups import Group
from gwdc_core.analysis.tuning.steady import places, renumbered
from gwdc_core.analysis.tuning.trial import Fit, Sample, Values, effective, quality
from gwdc_core.data import Dataset
from gwdc_core.data.names import counted
from gwdc_core.errors import UserError
from gwdc_core.imaging.options import KINDS
from gwdc_ui import state
from gwdc_ui.live import Board, Event, maps, mount, panels
from gwdc_ui.sections.studies import studies, trial_settings
from gwdc_ui.server import services
from gwdc_ui.server.channel import Message
from gwdc_ui.server.trials import fit_of
from gwdc_ui.text import plain

_HEIGHT = 180
_TITLE = "Clusters from these images"
_FIRST = "Clustering the images. The first map takes a moment."
_WAITING = "…"
_POLL_MS = 20, 500  # at first, and after a long wait
_HOLD_SECONDS = 0.3  # a poll waits so long for its fit, which more frequent polls would slow
_NONE = np.empty(0, int)
Figure = tuple[str, str, str]


@dataclass(frozen=True)
class _Map:
    """The shown series under some settings, and under the settings before."""

    values: Values
    sample: Sample
    fit: Fit
    points: np.ndarray
    first_points: np.ndarray
    before: "_Map | None"

    def score(self, data: Dataset) -> float:
        return quality(self.fit, self.sample.labels(data, state.scoring_with_labels()))

    @property
    def moved(self) -> np.ndarray:
        if self.before is None:
            return _NONE
        common = slice(min(self.sample.scored, self.before.sample.scored))
        return np.flatnonzero(self.fit.clusters[common] != self.before.fit.clusters[common])


@dataclass
class _Memory:
    """What a session keeps of one data set's map."""

    of: tuple[str, bool]
    shown: _Map | None = None
    asked: dict[str, Future[Message]] = field(default_factory=dict)
    """Its last few fits. A busy server's cache may drop one before the session has seen it."""
    asked_at: float = 0.0
    answers: str | None = None
    picked: bool = False
    polled: bool = False


def _trial(memory: _Memory, data: Dataset, values: Values) -> tuple[Sample, Fit] | None:
    """None for now. A session has one fit under way at a time, so quick changes queue nothing."""
    sample = Sample.for_map(data, values)
    key, idle = repr(values), all(answer.done() for answer in memory.asked.values())
    answer = memory.asked.get(key) or services.trials().for_map(data, sample, values, begin=idle)
    if answer is None:
        return None
    if not answer.done():
        memory.asked = dict([*(memory.asked | {key: answer}).items()][-len(KINDS) - 1 :])
        return None
    if "error" in answer.result():
        memory.asked.pop(key, None)
    return sample, fit_of(answer).of(slice(sample.scored))


def _next_map(last: _Map | None, values: Values, sample: Sample, fit: Fit) -> _Map:
    if last is None:
        points = places(fit.embedding, None)
        return _Map(values, sample, fit, points, points, None)
    fit = replace(fit, clusters=renumbered(fit.clusters, last.fit.clusters))
    points = places(fit.embedding, last.first_points)
    return _Map(values, sample, fit, points, last.first_points, replace(last, before=None))


def _written(score: float) -> str:
    return f"{score:.2f}" if state.scoring_with_labels() else f"{score:.0%}"


def _other_k(fit: Fit, shown: Fit) -> str:
    """With k left open, each fit finds its own, and scores at different k do not compare."""
    return "" if fit.k == shown.k else f"at k = {fit.k}"


def _score(shown: _Map | None, data: Dataset) -> Figure:
    if state.scoring_with_labels():
        name, remark = "Match with the classes (NMI)", "0 is unrelated, and 1 is the same groups."
    else:
        name = "Clarity of the clusters"
        remark = "Series whose five nearest share their cluster. Noise gets 40% or so."
    if shown is None:
        return name, _WAITING, remark
    if shown.before:
        moved = len(shown.moved)
        changed = f"{moved} series (×)" if moved else "No series"
        was = f"Was {_written(shown.before.score(data))} {_other_k(shown.before.fit, shown.fit)}"
        remark = f"{was.rstrip()}. {changed} changed cluster."
    return name, _written(shown.score(data)), remark


def _kind_score(memory: _Memory, data: Dataset, values: Values, kind: str) -> Figure:
    title, remark = KINDS[kind].title, "in use" if kind == values["image"] else ""
    try:
        trial = _trial(memory, data, effective(values | {"image": kind}))
    except UserError:  # choosing this kind shows why
        return title, "none", remark
    if trial is None:
        return title, _WAITING, remark
    sample, fit = trial
    if memory.shown and not remark:
        remark = _other_k(fit, memory.shown.fit)
    return title, _written(quality(fit, sample.labels(data, state.scoring_with_labels()))), remark


def _drawn(shown: _Map, data: Dataset) -> tuple[panels.Row, dict[str, object]]:
    clusters, count = shown.fit.clusters, shown.sample.scored
    groups = [Group(f"Cluster {c}", c, np.flatnonzero(clusters == c)) for c in np.unique(clusters)]
    caption = f"{counted(len(groups), 'cluster')}, on {count} of {data.n_series:,} series"
    panel = maps.panel(maps.Side(_TITLE, groups), count) | {"height": _HEIGHT, "caption": caption}
    cloud = maps.cloud(shown.points, data.ids[shown.sample.shown], shown.moved, _NONE, "Changed")
    return panels.row(panel), cloud | {"radius": 3.5 if count < 100 else 2.6}


@contextmanager
def beside(with_kinds: bool = False) -> Iterator[None]:
    """The block draws the pictures, with the map and its buttons at their side.

    The map comes first, so that its fit is under way while the pictures are drawn.
    """
    pictures, side = st.columns([17, 8])
    with side, st.container(key="live-map", gap="xsmall"):
        _live_map(with_kinds)
        studies()
    with pictures:
        yield


def _live_map(with_kinds: bool) -> None:
    """The map, and `with_kinds` a score for each image kind. A click shows a point's pictures."""
    data = state.data()
    of = data.digest, data.labels is None
    if "live map" not in st.session_state or st.session_state["live map"].of != of:
        st.session_state["live map"] = _Memory(of)
    memory = st.session_state["live map"]
    memory.asked_at = time.monotonic()
    # The settings are those of the last full run, which follows a drag only when it has ended.
    _fragment(memory, data, trial_settings(), with_kinds)


@st.fragment
def _fragment(memory: _Memory, data: Dataset, settings: Values, with_kinds: bool) -> None:
    def receive(event: Event) -> None:
        memory.answers, memory.polled = event.get("id"), event.keys() == {"id"}
        if memory.shown and len(rows := maps.selected_in(event, memory.shown.sample.scored)):
            state.put("series", int(memory.shown.sample.rows[rows[0]]) + 1)
            memory.picked = True

    if memory.picked:
        memory.picked = False
        state.redraw_if_outdated()
    if memory.polled:
        memory.polled = False
        wait(list(memory.asked.values()), _HOLD_SECONDS)
    values = effective(settings)
    try:
        trial = _trial(memory, data, values)
    except UserError as error:
        st.info(f"There is no map for these settings. {plain(error)}", icon=":material/info:")
        return
    if trial and not (memory.shown and memory.shown.values == values):
        memory.shown = _next_map(memory.shown, values, *trial)
    figures = [_score(memory.shown, data)]
    if with_kinds:
        figures += [_kind_score(memory, data, settings, kind) for kind in KINDS]
    row, cloud = _drawn(memory.shown, data) if memory.shown else (panels.row(title=_FIRST), None)
    waiting = not trial or any(value == _WAITING for _, value, _ in figures)
    poll = float(np.clip(100 * (time.monotonic() - memory.asked_at), *_POLL_MS)) if waiting else 0
    look = "trial" if trial else "trial outdated"
    extra = {"cloud": cloud, "poll": poll, "answers": memory.answers, "look": look}
    mount("live-map", Board([row], figures), receive, **extra)
