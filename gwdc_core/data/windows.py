"""Cut long series into windows."""

from collections import Counter

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gwdc_core.data.dataset import counted
from gwdc_core.data.gaps import unpadded
from gwdc_core.data.limits import LIMITS
from gwdc_core.data.part import Part
from gwdc_core.errors import UserError


def cut(part: Part, window: int, stride: int) -> Part:
    """Every whole window of every series, named by its first time or else by its points."""
    series = [unpadded(one) for one in part.series]
    starts = [range(0, one.shape[1] - window + 1, stride) for one in series]
    count = sum(map(len, starts))
    if count == 0:
        longest = max(one.shape[1] for one in series)
        raise UserError(f"window is {window:,}, but the longest series has {longest:,} points.")
    LIMITS.check_shape(count, len(series[0]), window)

    pieces, ids, labels, unused = [], [], [], 0
    for i, (one, name) in enumerate(zip(series, part.names(), strict=True)):
        unused += one.shape[1] - (starts[i][-1] + window if starts[i] else 0)
        if not starts[i]:
            continue
        pieces.append(sliding_window_view(one, window, axis=1)[:, ::stride].swapaxes(0, 1))
        prefix = f"{name} " if len(series) > 1 else ""
        for at in starts[i]:
            time = part.point_names[i][at] if part.point_names else ""
            ids.append(prefix + (time or f"{at + 1}..{at + window}"))
        if part.point_labels:
            labels += [_commonest(part.point_labels[i][at : at + window]) for at in starts[i]]
        elif part.labels:
            labels += [part.labels[i]] * len(starts[i])

    notes = [*part.notes, f"Cut into windows of {window:,} points, one every {stride:,}."]
    if unused:
        notes.append(f"Left out {counted(unused, 'final point')}, too few to fill a window.")
    if part.point_labels:
        notes.append("Each window has the label that most of its points have.")
    return Part(np.concatenate(pieces), labels or None, ids, notes, part.reading, windows=True)


def _commonest(labels: np.ndarray) -> str:
    counts = Counter(filter(None, labels))
    return str(counts.most_common(1)[0][0]) if counts else ""
