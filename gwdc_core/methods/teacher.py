"""What the quick presets learn beside reconstruction, which says little about who is alike.

The teacher is a fixed description of the series by some of GW-Fusion's views. It sees no labels,
and is dropped after training. The network learns to give the same description from its code.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gwdc_core.methods.graph.cuts import unit_rows
from gwdc_core.methods.options import FusionSettings
from gwdc_core.methods.views.describe import Describer
from gwdc_core.series import Series
from gwdc_core.settings import pick

_WEIGHT = 5.0  # against a reconstruction's mean squared error
_RIDGE = 1e-2  # as a share of the codes' variance


def teach(series: Series, views: tuple[str, ...], seed: int, values: dict[str, Any]) -> np.ndarray:
    """Unit vectors (n, d) that are close where the views find the scaled series alike.

    `values` are the network's settings, so that the teacher sees the images that it sees.
    """
    settings = FusionSettings(**pick(FusionSettings, values | {"effort": "fast"}))
    describer = Describer(settings, {"seed": np.array(seed)}, series)
    return np.hstack([describer.learn(name) for name in views]) / len(views) ** 0.5


def at_width(lesson: np.ndarray, width: int) -> np.ndarray:
    """The same unit vectors along their `width` main axes, with zeros for any that they lack."""
    axes = np.linalg.svd(lesson, full_matrices=False)[2][:width]
    return unit_rows(np.pad(lesson @ axes.T, ((0, 0), (0, width - len(axes)))))


class Projection(nn.Linear):
    """A linear map from a code to the teacher's unit vectors."""

    def forward(self, input: Tensor) -> Tensor:
        """(batch, code) to (batch, width)."""
        return F.normalize(super().forward(input))

    @torch.no_grad()
    def correct(self, codes: np.ndarray, lesson: np.ndarray) -> None:
        """Take out what ridge regression can of the error that training has left on these codes."""
        given = super().forward(self.weight.new_tensor(codes)).cpu().numpy()
        missing = lesson * np.linalg.norm(given, axis=1, keepdims=True) - given
        wide = codes.astype(np.float64)
        gram = wide.T @ wide
        damping = _RIDGE * len(wide) * wide.var(0).mean() + 1e-9 * (1 + gram.trace())
        change = np.linalg.solve(gram + damping * np.eye(len(gram)), wide.T @ missing)
        self.weight += self.weight.new_tensor(change.T)


def likeness_loss(z: Tensor, taught: Tensor) -> Tensor:
    """The mean cosine distance between two batches of unit vectors, weighted."""
    return _WEIGHT * (1 - (z * taught).sum(1)).mean()
