"""Find good settings: try image kinds and thresholds on the map's series, and judge the best."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gwdc_core.analysis.tuning.judge import FITS, SEEDS, Judgement, Report, judge, next_seed
from gwdc_core.analysis.tuning.trial import (
    MAX_JUDGED,
    Fitter,
    Sample,
    Values,
    effective,
    fit_images,
    quality,
)
from gwdc_core.data.dataset import Dataset
from gwdc_core.errors import UserError
from gwdc_core.imaging.options import KINDS, NO_ENHANCEMENT, PICTURE_DEFAULTS, threshold_ranges
from gwdc_core.series import take

MAX_SECONDS = 30.0
MAX_TRIED = 60
_FINALISTS = 4
_FINAL_SEEDS = 2
_PARENTS = 3
_JUDGED = MAX_JUDGED, MAX_JUDGED // 2, MAX_JUDGED // 4
_SAFETY = 1.3  # on the time that is kept for the finals and the judgement
_WORTH_A_CHANGE = 0.005


@dataclass(frozen=True)
class Found:
    """The best image and wavelet settings, and how they did on the series kept for judging."""

    settings: Values
    tried: int
    judgement: Judgement


class _Budget:
    """Shares the time between trials and the judgement, by how long the trials have taken."""

    def __init__(self, seconds: float, clock: Callable[[], float], costs: dict[int, float]) -> None:
        self.seconds, self.clock, self.started = seconds, clock, clock()
        self.durations: list[float] = []
        self._costs = costs  # of a judgement on so many series, in trials

    @property
    def judged(self) -> int:
        """The most series on which a judgement leaves half the time, or else the fewest."""
        quick = [n for n, cost in self._costs.items() if self._needed(cost) <= self.seconds / 2]
        return max(quick, default=min(self._costs))

    @property
    def done(self) -> float:
        """The share of the whole search that has been done."""
        planned = MAX_TRIED + _FINALISTS * _FINAL_SEEDS + max(self._costs.values())
        spent = (self.clock() - self.started) / self.seconds
        return min(max(len(self.durations) / planned, spent), 0.9)

    def allows(self, trials: int) -> bool:
        """Whether there is time for these trials, and then for the judgement."""
        needed = self._needed(trials + self._costs[self.judged])
        return self.clock() - self.started + needed < self.seconds

    def _needed(self, trials: float) -> float:
        return float(_SAFETY * trials * np.mean(self.durations[1:] or [0]))  # the first is cold


def find_settings(
    data: Dataset,
    values: Values,
    *,
    picked_with_labels: bool = True,
    with_labels: bool = True,
    seconds: float = MAX_SECONDS,
    fit: Fitter = fit_images,
    report: Report = lambda stage, done: None,
    clock: Callable[[], float] = time.monotonic,
) -> Found:
    """Search from these settings, so as to end within `seconds`, the judgement included.

    Each kind is tried with and without enhancement, and then the best so far are varied. As one
    seed's score is partly luck, the best few and the starting point meet again on further seeds.
    """
    start = PICTURE_DEFAULTS | values | effective(values)
    sample = Sample.for_map(data, start)
    series, labels = take(data.series, sample.rows), sample.labels(data, with_labels)
    k = start["n_clusters"]
    sizes = [max(most, 2 * (k or 0)) for most in _JUDGED]
    fitted = {most: len(Sample.for_judging(data, start, False, most).rows) for most in sizes}
    budget = _Budget(seconds, clock, {n: FITS * m / len(sample.rows) for n, m in fitted.items()})

    def score(settings: Values) -> float:
        nonlocal k
        before = clock()
        report(f"Trying settings: {len(tried)} so far", budget.done)
        try:
            found = fit(series, settings | {"n_clusters": k})
        except UserError:  # such as a threshold that leaves all images the same
            return -1.0
        k = k or found.k  # scores at different k do not compare
        result = quality(found.of(slice(sample.scored)), labels)
        budget.durations.append(clock() - before)
        return result

    tried: list[Values] = []
    scores: list[list[float]] = []
    rng = np.random.default_rng(0)
    plain = [start | {"image": kind} | gains for gains in ({}, NO_ENHANCEMENT) for kind in KINDS]
    waiting = [start, *plain]
    while len(tried) < MAX_TRIED:
        # Seeing every kind matters more than the finals do.
        if tried and not budget.allows(1 if waiting else 1 + _FINALISTS * _FINAL_SEEDS):
            break
        if waiting:
            settings = waiting.pop(0)
        else:
            settings = _varied(tried[rng.choice(_ranked(scores)[:_PARENTS])], rng)
        if settings not in tried:
            scores.append([score(settings)])
            tried.append(settings)

    finalists = list(dict.fromkeys([0, *_ranked(scores)]))[:_FINALISTS]
    for seed in range(SEEDS, SEEDS + _FINAL_SEEDS):  # past the judgement's seeds
        if budget.allows(len(finalists)):
            for place in finalists:
                scores[place].append(score(tried[place] | {"random_state": next_seed(start, seed)}))
    best = max(finalists, key=lambda place: np.mean(scores[place]) + _WORTH_A_CHANGE * (place == 0))
    done = budget.done
    judgement = judge(
        data,
        tried[best] | {"n_clusters": k},
        picked_with_labels=picked_with_labels or labels is not None,
        with_labels=with_labels,
        most=budget.judged,
        fit=fit,
        report=lambda stage, share: report(stage, done + (1 - done) * share),
    )
    return Found({name: tried[best][name] for name in PICTURE_DEFAULTS}, len(tried), judgement)


def _ranked(scores: list[list[float]]) -> list[int]:
    return sorted(range(len(scores)), key=lambda place: -scores[place][0])


def _varied(settings: Values, rng: np.random.Generator) -> Values:
    """A copy with about half of the thresholds and gains drawn anew, and at times another kind."""
    kind = str(rng.choice(list(KINDS))) if rng.random() < 0.2 else settings["image"]
    drawn: Values = {
        name: round(rng.uniform(0, top), 2 if name.endswith("gain") else 0)
        for name, top in threshold_ranges(settings["level"]).items()
    }
    if kind == "rp" and settings["rp_threshold"] == "rate":
        drawn["rp_rate"] = round(rng.uniform(0.05, 0.6), 2)
    if kind == "mtf":
        drawn["mtf_bins"] = int(rng.integers(3, 17))
    return settings | {"image": kind} | {n: v for n, v in drawn.items() if rng.random() < 0.5}
