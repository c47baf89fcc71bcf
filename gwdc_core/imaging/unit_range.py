"""Min-max scaling, the first step of every image kind."""

import torch
from torch import Tensor


def to_unit_range(x: Tensor) -> Tensor:
    """Scale each series (..., length) to 0..1. A constant one becomes 0.5."""
    low, high = x.amin(-1, keepdim=True), x.amax(-1, keepdim=True)
    return torch.where(high > low, (x - low) / (high - low), 0.5)
