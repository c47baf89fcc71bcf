"""Image view: a small CNN, trained so that the images of like series embed alike.

Two series count as alike if one is a distortion of the other, or of one of its nearest neighbours
in the quick views. Distortion comes before imaging. The loss is SimCLR's (Chen et al., 2020).
"""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gwdc_core.methods.image_feed import Distortion, ImageFeed, channel_mix
from gwdc_core.methods.options import FusionSettings
from gwdc_core.methods.progress import Reporter, Snapshot
from gwdc_core.methods.training import (
    Stage,
    load_weights,
    pick_device,
    seeded,
    shuffled_batches,
    train,
    weights_of,
)
from gwdc_core.series import Series

WIDTH = 32
_GRID = 16
_STAGE = Stage("Training the image view", 120, 48, 5e-3, span=(0.3, 0.95))
_DISTORTION = Distortion(warp=0.3, crop=0.15, shift=0.08, noise=0.1)
_TEMPERATURE = 0.2
_PARTNERS = 10
_PARTNER_SHARE = 0.5


def _halve(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 3, 2, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)]


class Encoder(nn.Module):
    """Images (batch, channels, size, size) in 0..1 to unit vectors (batch, 32)."""

    def __init__(self, channels: int, size: int) -> None:
        super().__init__()
        self.patch = math.ceil(size / _GRID)
        # A linear layer on patches is a strided convolution, with a much quicker gradient.
        self.patches = nn.Linear(channels * self.patch**2, 16)  # (batch, 16, 16, 16)
        self.body = nn.Sequential(*_halve(16, 32), *_halve(32, 96))  # (batch, 96, 4, 4)
        self.head = nn.Sequential(
            nn.Linear(96, 128), nn.BatchNorm1d(128), nn.ReLU(True), nn.Linear(128, WIDTH)
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, images: Tensor) -> Tensor:
        """Embed a batch."""
        p = self.patch
        if spare := -images.shape[-1] % p:
            images = F.pad(images, (0, spare, 0, spare), value=0.5)
        patches = images.unfold(2, p, p).unfold(3, p, p).permute(0, 2, 3, 1, 4, 5).flatten(3)
        grid = self.patches(4 * (patches - 0.5)).relu_().permute(0, 3, 1, 2)
        return F.normalize(self.head(self.body(grid).mean((2, 3))))


def contrastive_loss(z: Tensor) -> Tensor:
    """Each unit vector of the first half should pick out its partner in the second, and back."""
    similarity = (z @ z.T / _TEMPERATURE).fill_diagonal_(-torch.inf)
    return F.cross_entropy(similarity, torch.arange(len(z), device=z.device).roll(len(z) // 2))


class ImageView:
    """The encoder with its feed of images. Reads and writes its part of the model's state."""

    def __init__(self, settings: FusionSettings, state: dict[str, np.ndarray]) -> None:
        self.settings, self.state = settings, state
        device = pick_device(settings.device)
        self.feed = ImageFeed(settings, state["mix"], device)
        with seeded(int(state["seed"])):
            self.encoder = Encoder(len(state["mix"]), settings.image_size).to(device)
        if "network.patches.bias" in state:
            load_weights(self.encoder, state)

    @classmethod
    def for_series(
        cls, settings: FusionSettings, state: dict[str, np.ndarray], series: Series
    ) -> "ImageView":
        """An untrained view."""
        state["mix"] = channel_mix(series)
        return cls(settings, state)

    def fit(
        self,
        series: Series,
        neighbours: np.ndarray | None,
        report: Reporter,
        snapshot: Callable[[], Snapshot],
    ) -> None:
        """Train on the series, whose neighbours (n, m) among themselves may be known."""
        x, stage = (
            self.feed.training_series(series),
            _STAGE.adjusted(self.settings, self.settings.steps),
        )
        partners = torch.arange(len(x))[:, None]
        if neighbours is not None:
            partners = torch.tensor(neighbours[:, :_PARTNERS]).long()

        def losses(step: int, rows: Tensor) -> dict[str, Tensor]:
            others = partners[rows, torch.randint(partners.shape[1], rows.shape)]
            others = torch.where(torch.rand(len(rows)) < _PARTNER_SHARE, others, rows)
            images = self.feed.images(_DISTORTION(x[torch.cat((rows, others))]))
            return {"contrastive": contrastive_loss(self.encoder(images))}

        with seeded(int(self.state["seed"])):
            batches = shuffled_batches(len(x), stage.batch_size)
            train(stage, self.encoder, batches, losses, report, snapshot)
        self.state |= weights_of(self.encoder)

    def embed(self, series: Series) -> np.ndarray:
        """(n, 32) unit vectors."""
        return self.feed.embed(series, self.encoder)

    def saliency(self, one_series: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """Which pixels move the embedding along the direction."""
        encoder = self.encoder.eval()
        return self.feed.saliency(one_series, lambda x: encoder(x) @ x.new_tensor(direction))
