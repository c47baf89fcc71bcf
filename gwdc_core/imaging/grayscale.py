"""Grayscale image: the difference between every two time points (GW-DC paper, 2.1.1)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from gwdc_core.imaging.unit_range import to_unit_range
from gwdc_core.resample import resample

if TYPE_CHECKING:
    from gwdc_core.imaging.options import ImageSettings


def draw(x: Tensor, settings: ImageSettings, out: Tensor | None) -> Tensor:
    """(n, length) to (n, size, size): v[j] - v[i], min-max scaled over the image."""
    v = 127.5 * to_unit_range(resample(x, settings.image_size)).float()
    return torch.add(v[:, None, :], (127.5 - v)[:, :, None], out=out)
