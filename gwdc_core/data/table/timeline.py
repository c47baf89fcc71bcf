"""Give each row its place in its series, leaving room where rows are missing."""

import numpy as np
import pandas as pd

from gwdc_core.data.table.times import Times


def places(groups: np.ndarray, times: Times, notes: list[str]) -> np.ndarray:
    """For each row, its position in its group from 0. Rows with one time share a position."""
    values = _unwrapped(groups, times.values) if times.scale == "cycle" else times.values
    moments, rank = np.unique(values, return_inverse=True)
    own = pd.Series(rank).groupby(groups).rank(method="dense").to_numpy().astype(np.int64) - 1
    slots = None if times.scale == "rank" else _even_slots(moments, times.scale)
    shared = _from_start(groups, rank if slots is None else slots[rank])
    # Series that share a clock fill most of it. Otherwise each keeps just its own points.
    on_one_clock = _total_length(groups, shared) <= 1.5 * _total_length(groups, own)
    result = shared if on_one_clock else own
    if times.scale != "rank" and _uneven(groups, values, result):
        notes.append("The times are unevenly spaced. Only their order is used.")
    return result


def _unwrapped(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Where rows in order pass midnight or December, keep counting instead of starting again."""
    steps = pd.Series(values).groupby(groups).diff()
    forward = steps[steps > 0]
    if not 0 < 2 * (steps < 0).sum() <= len(forward) or (forward == forward.median()).mean() < 0.8:
        return values
    period = np.ptp(values) + forward.median()
    return values + period * (steps < -period / 2).groupby(groups).cumsum().to_numpy()


def _even_slots(moments: np.ndarray, scale: str) -> np.ndarray | None:
    """Positions on an even grid, if nearly all steps are one size and the rest are multiples."""
    if len(moments) < 3:
        return None
    steps = np.diff(moments)
    ratios = steps / np.quantile(steps, 0.5, method="lower")
    counts = np.maximum(ratios.round(), 1)
    # The tolerance admits months of 28 to 31 days.
    multiples = (np.abs(ratios - counts) <= 0.12 * counts).all()
    if not multiples or (counts == 1).mean() < 0.7 or counts.sum() > 1.5 * len(counts):
        return None
    if scale == "date" and steps.min() <= 86_400:
        weekdays = _weekday(moments)
        if weekdays.max() < 5 and (np.diff(weekdays) < 0).any():  # weekends are closed, not missing
            return None
    return np.concatenate([[0], counts.cumsum()]).astype(np.int64)


def _weekday(seconds: np.ndarray) -> np.ndarray:
    """0 for Monday."""
    return (seconds // 86_400 + 3) % 7


def at_clock_change(times: Times) -> np.ndarray:
    """Rows in the small hours of an autumn Sunday, when local time repeats an hour."""
    if times.scale != "date":
        return np.zeros(len(times.values), dtype=bool)
    month = times.values.astype("datetime64[s]").astype("datetime64[M]").astype(int) % 12 + 1
    hour = times.values % 86_400 / 3600
    autumn = np.isin(month, (4, 10, 11))  # April in the southern hemisphere
    return autumn & (_weekday(times.values) == 6) & (hour >= 1) & (hour <= 4)


def _from_start(groups: np.ndarray, slots: np.ndarray) -> np.ndarray:
    return slots - pd.Series(slots).groupby(groups).transform("min").to_numpy()


def _total_length(groups: np.ndarray, positions: np.ndarray) -> int:
    return int((pd.Series(positions).groupby(groups).max() + 1).sum())


def _uneven(groups: np.ndarray, values: np.ndarray, positions: np.ndarray) -> bool:
    order = np.lexsort((values, groups))
    moves = np.diff(positions[order])
    within = (np.diff(groups[order]) == 0) & (moves > 0)
    steps = np.diff(values[order])[within] / moves[within]
    return bool(len(steps) and steps.max() > 1.5 * steps.min())
