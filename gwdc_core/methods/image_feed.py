"""Series in, enhanced images out, a batch at a time: no full stack of images is ever held."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gwdc_core.imaging.options import KINDS
from gwdc_core.imaging.transform import draw_batch, images_per_chunk
from gwdc_core.imaging.wavelet import enhance_batch
from gwdc_core.methods.options import DCSettings, FusionSettings
from gwdc_core.methods.training import evaluating, few_threads
from gwdc_core.resample import to_length, typical_length
from gwdc_core.series import Series, by_length, n_channels

MAX_CHANNELS = 6
"""Series with more channels are imaged through this many principal components."""
_EMBEDDED = 16


def channel_mix(series: Series) -> np.ndarray:
    """The matrix (image channels, channels) that keeps few channels, and condenses many."""
    if n_channels(series) <= MAX_CHANNELS:
        return np.eye(n_channels(series))
    coarse = to_length(series, 32)
    centred = (coarse - coarse.mean(2, keepdims=True)).swapaxes(0, 1).reshape(len(coarse[0]), -1)
    return np.linalg.eigh(centred @ centred.T)[1].T[::-1][:MAX_CHANNELS].astype(np.float64)


class ImageFeed:
    """Draws and enhances images with the user's settings, on the device, in grey levels 0..1."""

    def __init__(
        self, settings: DCSettings | FusionSettings, mix: np.ndarray, device: torch.device
    ) -> None:
        self.settings, self.mix, self.device = settings, mix, device

    def images(self, x: Tensor) -> Tensor:
        """(batch, image channels, length) to (batch, image channels, size, size)."""
        return enhance_batch(draw_batch(x, self.settings), self.settings).div_(255)

    def training_series(self, series: Series, per_pixel: int) -> Tensor:
        """The series as one tensor on the device, at `per_pixel` steps unless images need all."""
        size = self.settings.image_size
        most = 4096 if KINDS[self.settings.image].uses_every_step else per_pixel * size
        return self._to_device(to_length(series, max(size, typical_length(series, most))))

    def images_of(self, block: np.ndarray) -> Tensor:
        """The images of series (batch, channels, length)."""
        return self.images(self._to_device(block))

    def describe(self, series: Series, function: Callable[[Tensor], np.ndarray]) -> np.ndarray:
        """Apply a function to the images of all series, and join its rows in their order."""
        step = max(1, images_per_chunk(self.settings.image_size) // len(self.mix))
        rows, parts = [], []
        with few_threads():
            for positions, block in by_length(series, step):
                rows.append(np.arange(len(series))[positions])
                parts.append(function(self.images_of(block)))
        return np.concatenate(parts)[np.argsort(np.concatenate(rows))]

    def embed(
        self, series: Series, network: nn.Module, part: Callable[[Tensor], Tensor] | None = None
    ) -> np.ndarray:
        """Run the network, or a part of it, over the images of all series."""
        run = part or network

        def embedding(images: Tensor) -> np.ndarray:
            # The first layer holds 32 numbers per pixel, so a CPU is quickest on a few images.
            parts = images.split(_EMBEDDED if images.is_cpu else len(images))
            return torch.cat([run(some).flatten(1) for some in parts]).cpu().numpy()

        with evaluating(network):
            return self.describe(series, embedding)

    def saliency(self, one_series: np.ndarray, score: Callable[[Tensor], Tensor]) -> np.ndarray:
        """How strongly each pixel (size, size) moves the score, smoothed and scaled to 0..1."""
        image = self.images_of(one_series[None]).requires_grad_()
        (gradient,) = torch.autograd.grad(score(image).sum(), image)
        reach = max(1, self.settings.image_size // 24)
        heat = gradient.abs().sum(1)
        heat = F.avg_pool2d(heat, 2 * reach + 1, 1, reach, count_include_pad=False)[0]
        return (heat / heat.max().clamp(min=1e-30)).cpu().numpy()

    def _to_device(self, block: np.ndarray) -> Tensor:
        return torch.tensor(self.mix @ block, dtype=torch.float32, device=self.device)
