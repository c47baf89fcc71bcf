"""Markov transition field (Wang and Oates, 2015; GW-DC paper, 2.1.3)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from gwdc_core.imaging.unit_range import to_unit_range
from gwdc_core.resample import resample, segment_bounds

if TYPE_CHECKING:
    from gwdc_core.imaging.options import ImageSettings


def bin_edges(x: Tensor, settings: ImageSettings) -> Tensor:
    """The inner edges (n, bins - 1) of each series' bins, in the series' units."""
    steps = torch.arange(1, settings.mtf_bins, device=x.device)
    shares = steps.to(x.dtype) / settings.mtf_bins
    if settings.mtf_strategy == "uniform":
        return torch.lerp(x.amin(1, keepdim=True), x.amax(1, keepdim=True), shares)
    if settings.mtf_strategy == "normal":
        low, span = x.amin(1, keepdim=True), (x.amax(1) - x.amin(1))[:, None]
        spread, centre = torch.std_mean(to_unit_range(x), 1, correction=0, keepdim=True)
        return low + span * (centre + spread * (2**0.5 * torch.erfinv(2 * shares - 1)))
    # NumPy sorts several times faster than torch on a CPU.
    ordered = torch.from_numpy(np.sort(x.numpy())) if x.is_cpu else x.sort().values
    place = steps * (x.shape[1] - 1)
    below, part = place // settings.mtf_bins, (place % settings.mtf_bins).to(x.dtype)
    above = (below + 1).clamp(max=x.shape[1] - 1)
    return torch.lerp(ordered[:, below], ordered[:, above], part / settings.mtf_bins)


def markov_chain(x: Tensor, settings: ImageSettings) -> tuple[Tensor, Tensor]:
    """Each time step's bin (n, steps), and the transition probabilities (n, bins, bins).

    The chain is built on the full series; one shorter than the image is interpolated first.
    """
    x = resample(x, max(x.shape[1], settings.image_size)).contiguous()
    bins = torch.searchsorted(bin_edges(x, settings).contiguous(), x)
    q = settings.mtf_bins
    counts = _count(bins[:, :-1] * q + bins[:, 1:], q * q).view(-1, q, q)
    return bins, counts / counts.sum(2, keepdim=True).clamp(min=1)


def draw(x: Tensor, settings: ImageSettings, out: Tensor | None) -> Tensor:
    """(n, length) to (n, size, size): P(i's bin → j's bin), averaged in blocks."""
    bins, transitions = markov_chain(x, settings)
    size, q = settings.image_size, settings.mtf_bins
    steps = torch.as_tensor(np.diff(segment_bounds(bins.shape[1], size)), device=x.device)
    segment = torch.repeat_interleave(steps, output_size=bins.shape[1])
    # A block's mean is shares · transitions · sharesᵀ, so the full field is never built.
    shares = _count(segment * q + bins, size * q).view(-1, size, q) / steps[:, None]
    return torch.bmm(shares @ (255 * transitions), shares.mT, out=out).clamp_(0, 255)


def _count(codes: Tensor, n_codes: int) -> Tensor:
    """How often each code occurs in each row."""
    ones = torch.ones(1, 1, device=codes.device).expand_as(codes)
    return ones.new_zeros(len(codes), n_codes).scatter_add_(1, codes, ones)
