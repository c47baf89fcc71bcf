"""Recurrence plot (Eckmann, Kamphorst and Ruelle, 1987; GW-DC paper, 2.1.2)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from gwdc_core.imaging.unit_range import to_unit_range
from gwdc_core.resample import resample

if TYPE_CHECKING:
    from gwdc_core.imaging.options import ImageSettings


def delay_vectors(x: Tensor, settings: ImageSettings) -> Tensor:
    """(n, length) to (n, size, dimension). The series is resampled to give exactly size vectors."""
    reach = (settings.rp_dimension - 1) * settings.rp_delay
    v = resample(x, settings.image_size + reach)
    return v.unfold(1, reach + 1, 1)[..., :: settings.rp_delay]


def distances(x: Tensor, settings: ImageSettings) -> tuple[Tensor, Tensor]:
    """Distances between delay vectors (n, size, size) in units of the series' range (n, 1, 1)."""
    unit = (x.amax(1) - x.amin(1)).clamp(min=torch.finfo(x.dtype).tiny)[:, None, None]
    first, *rest = delay_vectors(to_unit_range(x), settings).float().unbind(2)
    distance = (first[:, :, None] - first[:, None, :]).abs_()
    for v in rest:
        distance.hypot_(v[:, :, None] - v[:, None, :])
    return distance, unit


def radius_for_rate(distance: Tensor, rate: float) -> Tensor:
    """Per image, the distance (n, 1, 1) that this share of its pairs stays below."""
    flat = distance.flatten(1)
    rank = min(int(rate * (flat.shape[1] - 1)) + 1, flat.shape[1] - 1)
    if flat.is_cpu:  # NumPy selects about ten times faster than torch on a CPU
        return torch.from_numpy(np.partition(flat.numpy(), rank)[:, rank, None, None])
    return flat.sort().values[:, rank, None, None]


def draw(x: Tensor, settings: ImageSettings, out: Tensor | None) -> Tensor:
    """(n, length) to (n, size, size): 255 where two states recur, or their scaled distance."""
    distance, unit = distances(x, settings)
    if settings.rp_threshold == "none":
        distance.div_(distance.amax((1, 2), keepdim=True).clamp_(min=1e-30))
    elif settings.rp_threshold == "value":
        distance.le_((settings.rp_epsilon / unit).float())
    else:  # the floor lets identical states recur even when they outnumber the rate
        distance.lt_(radius_for_rate(distance, settings.rp_rate).clamp(min=1e-30))
    return torch.mul(distance, 255, out=distance if out is None else out)
