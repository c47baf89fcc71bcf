"""Turn what a reader found into a checked Dataset, the same way for every format."""

import numpy as np

from gwdc_core.data.dataset import Dataset, Series, counted, listed
from gwdc_core.data.gaps import filled, unpadded
from gwdc_core.data.limits import LIMITS
from gwdc_core.data.options import ReadOptions
from gwdc_core.data.part import Part, distinct_names
from gwdc_core.data.windows import cut
from gwdc_core.errors import UserError

NO_LABEL = "(no label)"


def finish(part: Part, options: ReadOptions, *, name: str, origin: str, source: str) -> Dataset:
    """Cut windows, trim padding, fill gaps and make the ids unique, with a note for each."""
    _check_counts(part)
    if options.window:
        part = cut(part, options.window, options.stride or options.window)
    elif options.stride:
        raise UserError("stride is set but window is not. Set window to the length of each piece.")
    notes = list(part.notes)
    ids = _unique(part.names(), notes)
    # An array's owner may hold labels in the same order, so there nothing is left out.
    strict = origin == "memory" and part.ids is None
    series, kept = _cleaned(part, ids, notes, strict)
    labels = None
    if part.labels and any(part.labels):
        labels = np.array(part.labels)[kept]
        if blank := np.count_nonzero(labels == ""):
            labels = np.where(labels == "", NO_LABEL, labels)
            notes.append(f"{blank:,} series with an empty label are listed as {NO_LABEL!r}.")
    chosen = options.chosen()
    return Dataset(
        name, series, labels, ids[kept], tuple(notes), origin, source, chosen, part.reading
    )


def _check_counts(part: Part) -> None:
    if not len(part.series):
        raise UserError("The data holds no series.")
    LIMITS.check("series", len(part.series))
    channels = len(part.series[0])
    LIMITS.check("channels", channels)
    for i, one in enumerate(part.series if isinstance(part.series, list) else ()):
        if len(one) != channels:
            raise UserError(
                f"Series {part.names()[i]!r} has {counted(len(one), 'channel')}, but the first has "
                f"{channels}. Every series needs the same channels."
            )
    longest = max(map(len, [*(part.labels or ()), *(part.ids or ()), ""]))
    LIMITS.check("name_length", longest)


def _unique(names: list[str], notes: list[str]) -> np.ndarray:
    if "" in names:
        names = [name or str(i + 1) for i, name in enumerate(names)]
    distinct = distinct_names(names)
    if distinct != names:
        notes.append("Some ids repeat, so the repeats are numbered: 'a', 'a (2)', 'a (3)'.")
    return np.array(distinct)


def _cleaned(
    part: Part, ids: np.ndarray, notes: list[str], strict: bool
) -> tuple[Series, list[int] | slice]:
    """The usable series, finite and without padding, and their positions."""
    whole = part.series
    if isinstance(whole, np.ndarray) and whole.shape[2] > 1 and np.isfinite(whole).all():
        LIMITS.check_shape(*whole.shape)
        return np.array(whole, dtype=np.float64, order="C"), slice(None)
    series, kept, empty, infinite = [], [], [], []
    gaps = gapped = padded = 0
    for i, one in enumerate(part.series):
        known = np.isfinite(one)
        if one.shape[1] < 2 or not known.all():
            if known.sum(axis=1).min() == 0 or known.any(axis=0).sum() < 2:
                empty.append(str(ids[i]))
                continue
            if np.isinf(one).any():
                infinite.append(str(ids[i]))
            if not part.windows:
                one = unpadded(one)
                padded += one.shape[1] < known.shape[1]
            if missing := one.size - int(known.sum()):
                one = filled(one)
                gaps, gapped = gaps + missing, gapped + 1
        series.append(one)
        kept.append(i)

    if not series:
        raise UserError("No series has two or more values in a channel, so there is none to load.")
    if empty and strict:
        raise UserError(
            f"Series {listed(empty)}: under two values, or an empty channel. Remove them first."
        )
    if empty:
        notes.append(
            f"Left out {len(empty):,} series with fewer than two values or an empty channel: "
            f"{listed(empty)}."
        )
    if infinite:
        notes.append(f"Infinite values count as gaps, in series {listed(infinite)}.")
    if gaps:
        notes.append(
            f"Filled {counted(gaps, 'missing value')} in {gapped:,} series by linear interpolation "
            "(at the ends, with the nearest value)."
        )
    lengths = {one.shape[1] for one in series}
    LIMITS.check("length", max(lengths))
    LIMITS.check("values", sum(one.size for one in series))
    if len(lengths) == 1:
        return np.array(series, dtype=np.float64), kept
    if padded:
        notes.append(f"{padded:,} series end in empty values, which were dropped as padding.")
    return [np.array(one, dtype=np.float64) for one in series], kept
