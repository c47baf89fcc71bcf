"""What a reader returns: series that may still have padding and gaps."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from gwdc_core.data.dataset import Reading, Series
from gwdc_core.data.limits import LIMITS
from gwdc_core.errors import UserError


@dataclass
class Part:
    """The contents of one file. NaN marks a missing value."""

    series: Series
    labels: list[str] | None = None
    ids: list[str] | None = None
    notes: list[str] = field(default_factory=list)
    reading: Reading | None = None
    point_labels: list[np.ndarray] | None = None  # a recording's label at each point
    point_names: list[np.ndarray] | None = None  # the time of each point, as written
    windows: bool = False  # cut from a longer series, so a trailing NaN is a gap, not padding

    def names(self) -> list[str]:
        """The ids, or else the positions from 1."""
        return self.ids or list(map(str, range(1, len(self.series) + 1)))


def distinct_names(names: list[str]) -> list[str]:
    """The names, with repeats numbered: "a", "a (2)"."""
    taken = set(names)
    if len(taken) == len(names):
        return names
    result = []
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        taken.add(result[-1])
    return result


def side_by_side(channels: list[np.ndarray]) -> np.ndarray:
    """One (channels, length) series; a channel that ends early is padded with NaN."""
    LIMITS.check("channels", len(channels))
    length = max(map(len, channels))
    LIMITS.check("values", len(channels) * length)
    series = np.full((len(channels), length), np.nan)
    for row, channel in zip(series, channels, strict=True):
        row[: len(channel)] = channel
    return series


def merged(parts: dict[str, Part]) -> Part:
    """Several parts end to end. Missing or clashing ids get their part's key as a prefix."""
    readings = [part.reading for part in parts.values() if part.reading]
    if len({(r.layout, r.header or (r.label_column, r.id_column)) for r in readings}) > 1:
        raise UserError(
            f"The parts ({', '.join(parts)}) seem to be laid out differently. Set layout, header "
            "and label_column, or load them one at a time."
        )
    whole = Part([], [], [], reading=readings[0] if readings else None)
    unlabelled = [key for key, part in parts.items() if part.labels is None]
    if 0 < len(unlabelled) < len(parts):
        whole.notes.append(f"Labels are not used, because the {unlabelled[0]} part has none.")
    if len({len(part.series[0]) for part in parts.values() if len(part.series)}) > 1:
        raise UserError(f"The parts ({', '.join(parts)}) have different numbers of channels.")
    ids = [name for part in parts.values() for name in part.ids or ()]
    if len(set(ids)) < sum(len(part.series) for part in parts.values()):
        ids = [f"{key}_{name}" for key, part in parts.items() for name in part.names()]
    whole.ids = ids
    pieces = [part.series for part in parts.values()]
    if all(isinstance(p, np.ndarray) and p.shape[1:] == pieces[0][0].shape for p in pieces):
        whole.series = np.concatenate(pieces) if len(pieces) > 1 else pieces[0]
    else:
        whole.series = [one for piece in pieces for one in piece]
    whole.labels = None if unlabelled else [x for p in parts.values() for x in p.labels or ()]
    if all(part.point_labels for part in parts.values()):
        whole.point_labels = [x for part in parts.values() for x in part.point_labels or ()]
    if all(part.point_names for part in parts.values()):
        whole.point_names = [x for part in parts.values() for x in part.point_names or ()]
    whole.notes += dict.fromkeys(note for part in parts.values() for note in part.notes)
    return whole
