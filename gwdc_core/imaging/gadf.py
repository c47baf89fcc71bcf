"""Gramian angular field (Wang and Oates, 2015; GW-DC paper, 2.1.4)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from gwdc_core.imaging.unit_range import to_unit_range
from gwdc_core.resample import resample

if TYPE_CHECKING:
    from gwdc_core.imaging.options import ImageSettings

_MID = 127.5
_SWING = _MID - 2e-4  # leaves rounding no way past 0 or 255, which saves a pass to clip them


def cosines(x: Tensor, size: int) -> Tensor:
    """cos φ, (n, size): the series after PAA, scaled to [-1, 1]."""
    return 2 * to_unit_range(resample(x, size)) - 1


def draw(x: Tensor, settings: ImageSettings, out: Tensor | None) -> Tensor:
    """(n, length) to (n, size, size): sin(φ[i] - φ[j]), or cos(φ[i] + φ[j]) for summation."""
    cos = cosines(x, settings.image_size)
    cos, sin = cos.float(), (1 - cos * cos).float().clamp_(min=0).sqrt_()
    # The angle-sum formulas make the image a product of thin matrices; the ones add mid-grey.
    one = torch.ones_like(cos)
    rows = (sin, -cos, one) if settings.gadf_method == "difference" else (cos, -sin, one)
    columns = _SWING * cos, _SWING * sin, _MID * one
    return torch.bmm(torch.stack(rows, 1).mT, torch.stack(columns, 1), out=out)
