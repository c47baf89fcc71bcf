"""Did my tuning matter? Some settings against the defaults and against no enhancement."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gwdc_core.analysis.tuning.steady import renumbered
from gwdc_core.analysis.tuning.trial import (
    MAX_JUDGED,
    Fit,
    Fitter,
    Sample,
    Values,
    effective,
    fit_images,
    quality,
)
from gwdc_core.data.dataset import Dataset
from gwdc_core.errors import UserError
from gwdc_core.imaging.options import NO_ENHANCEMENT, PICTURE_DEFAULTS
from gwdc_core.series import take

SEEDS = 5
FITS = 3 * SEEDS
_PARTS = 10  # of the jackknife
_T_SEEDS, _T_PARTS = 2.78, 2.26  # Student's t at 95%, for 4 and 9 degrees of freedom
_SMALLEST = 0.01  # a difference below this matters to nobody
_FEWEST = 6
Report = Callable[[str, float], None]
"""Gets what is going on, and the share that is done. It may raise, to end the work."""


@dataclass(frozen=True)
class Difference:
    """The settings' lead over a rival's, with its 95% margin and the series that moved."""

    rival: str
    score: float
    lead: float
    noise: float
    moved: int
    same_settings: bool

    @property
    def outcome(self) -> str:
        """One of "better", "worse" and "within the noise"."""
        if abs(self.lead) <= self.noise:
            return "within the noise"
        return "better" if self.lead > 0 else "worse"


@dataclass(frozen=True)
class Judgement:
    """The settings' mean score over the seeds, on `judged` series, and how the rivals did."""

    score: float
    defaults: Difference
    unenhanced: Difference
    judged: int
    k: int
    with_labels: bool
    held_back: bool

    def sentence(self) -> str:
        """The answer, such as "Better than the defaults by 0.12 NMI (9 of 100 series moved)"."""
        first, second = (self._clause(one) for one in (self.defaults, self.unenhanced))
        return f"{first[0].upper()}{first[1:]}, and {second}."

    def basis(self) -> str:
        """What the answer rests on."""
        which = " that the map never shows" if self.held_back else ""
        return f"{SEEDS} paired seeds, k = {self.k}, on {self.judged:,} series{which}."

    def _clause(self, one: Difference) -> str:
        if one.same_settings:
            return f"identical to {one.rival}"
        unit, factor, digits = ("NMI", 1, 2) if self.with_labels else ("points of clarity", 100, 0)
        lead, noise = round(factor * one.lead, digits) + 0.0, factor * one.noise  # no -0.0
        moved = f"{one.moved:,} of {self.judged:,} series moved"
        if one.outcome == "within the noise":
            amount = f"{lead:+.{digits}f} ± {noise:.{digits}f} {unit}"
            return f"within the noise of {one.rival} ({amount}; {moved})"
        return f"{one.outcome} than {one.rival} by {abs(lead):.{digits}f} {unit} ({moved})"


def judge(
    data: Dataset,
    values: Values,
    *,
    picked_with_labels: bool = True,
    with_labels: bool = True,
    most: int = MAX_JUDGED,
    fit: Fitter = fit_images,
    report: Report = lambda stage, done: None,
) -> Judgement:
    """Compare GW-Fusion's settings with the default images, and with the same images unenhanced.

    Settings that were `picked_with_labels` are scored only on series that no map shows. The seeds
    are others than the map's, whose luck the settings may have been picked for. At `most`
    so many series are fitted.
    """
    held_back = picked_with_labels and data.labels is not None
    values = effective(values)
    arms = [values, effective(values | PICTURE_DEFAULTS), values | NO_ENHANCEMENT]
    largest = max(arms, key=lambda arm: arm["image_size"])
    sample = Sample.for_judging(data, largest, held_back, most)
    if sample.scored < _FEWEST:
        raise UserError(f"That takes at least {_FEWEST} series to judge on; got {sample.scored}.")
    series, labels = take(data.series, sample.rows), sample.labels(data, with_labels)
    k = values["n_clusters"]
    fits: list[list[Fit]] = [[], [], []]
    for seed in range(SEEDS):
        for place, arm in enumerate(arms):
            report("Comparing over five seeds", (3 * seed + place) / FITS)
            if (twin := arms.index(arm)) < place:
                fits[place].append(fits[twin][-1])
                continue
            found = fit(series, arm | {"n_clusters": k, "random_state": next_seed(values, seed)})
            k = k or found.k  # scores at different k do not compare
            fits[place].append(found.of(slice(sample.scored)))
    unscored = 1 - sample.scored / data.n_series
    rivals = [
        _difference(name, fits[0], fits[place], labels, unscored, arms[place] == values)
        for place, name in ((1, "the defaults"), (2, "no enhancement"))
    ]
    score = float(_scores(fits[0], labels).mean())
    return Judgement(score, rivals[0], rivals[1], sample.scored, k, labels is not None, held_back)


def next_seed(values: Values, place: int) -> int:
    """The seeds that follow the settings' own, from place 0."""
    return ((values["random_state"] or 0) + 1 + place) % 2**32


def _scores(
    fits: list[Fit], labels: np.ndarray | None, rows: np.ndarray | slice = slice(None)
) -> np.ndarray:
    return np.array([quality(f.of(rows), None if labels is None else labels[rows]) for f in fits])


def _difference(
    name: str,
    own: list[Fit],
    rival: list[Fit],
    labels: np.ndarray | None,
    unscored: float,
    same_settings: bool,
) -> Difference:
    """The noise has two parts: the seeds, and which of the set's series happened to be scored."""
    theirs = _scores(rival, labels)
    leads = _scores(own, labels) - theirs
    part = np.arange(len(own[0].clusters)) % _PARTS
    without = [
        (_scores(own, labels, part != p) - _scores(rival, labels, part != p)).mean()
        for p in np.unique(part)
    ]
    by_series = np.sqrt((len(without) - 1) * np.var(without) * unscored)
    by_seeds = leads.std(ddof=1) / np.sqrt(SEEDS)
    noise = max(float(np.hypot(_T_SEEDS * by_seeds, _T_PARTS * by_series)), _SMALLEST)
    moved = [
        (renumbered(a.clusters, b.clusters) != b.clusters).sum()
        for a, b in zip(own, rival, strict=True)
    ]
    mean, lead = float(theirs.mean()), float(leads.mean())
    return Difference(name, mean, lead, noise, round(np.mean(moved)), same_settings)
