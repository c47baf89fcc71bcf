"""DC's convolutional autoencoder (GW-DC paper, section 2.3)."""

import math
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gwdc_core.methods.teacher import Projection


def _conv(inputs: int, outputs: int, kernel: tuple[int, int]) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, padding=(kernel[0] // 2, kernel[1] // 2))


def _down(inputs: int, outputs: int, kernel: tuple[int, int]) -> list[nn.Module]:
    # Pooling first leaves a quarter of the pixels for batch norm and ReLU.
    pool = nn.MaxPool2d(2, ceil_mode=True)
    return [_conv(inputs, outputs, kernel), pool, nn.BatchNorm2d(outputs), nn.ReLU(True)]


def _up(inputs: int, outputs: int, kernel: tuple[int, int], side: int) -> list[nn.Module]:
    grow = nn.Upsample((side, side))
    return [_conv(inputs, outputs, kernel), nn.BatchNorm2d(outputs), nn.ReLU(True), grow]


def _layout(device: torch.device) -> torch.memory_format:
    """Channels last is quicker, but on MPS this version of torch's batch norm fails on it."""
    return torch.contiguous_format if device.type == "mps" else torch.channels_last


class Autoencoder(nn.Module):
    """Images (batch, channels, size, size) in 0..1 to a code, and back at `side` pixels.

    The embedding is the code or, with a `width`, its projection onto unit vectors that wide.
    """

    def __init__(self, channels: int, side: int, width: int = 0) -> None:
        super().__init__()
        self.side = side
        half, quarter, self.code_side = (math.ceil(side / f) for f in (2, 4, 8))
        self.encoder = nn.Sequential(
            *_down(channels, 32, (3, 1)),  # (batch, 32, side / 2, side / 2)
            *_down(32, 16, (1, 3)),  # (batch, 16, side / 4, side / 4)
            *_down(16, 8, (3, 3)),  # (batch, 8, side / 8, side / 8)
            _conv(8, 8, (5, 5)),
            nn.LeakyReLU(0.1),  # a plain ReLU can silence the whole code
        )
        self.decoder = nn.Sequential(
            *_up(8, 8, (5, 5), quarter),
            *_up(8, 16, (3, 3), half),
            *_up(16, 32, (1, 3), side),
            _conv(32, channels, (3, 1)),
            nn.Sigmoid(),
        )
        self.projection = Projection(8 * self.code_side**2, width) if width else nn.Identity()

    @property
    def first_layer(self) -> nn.Module:
        """The first convolution, with its pooling and batch norm."""
        return self.encoder[:3]

    def on(self, device: torch.device) -> "Autoencoder":
        """This network, moved to the device."""
        return self.to(device, memory_format=_layout(device))  # type: ignore[call-overload]

    def shrink(self, images: Tensor) -> Tensor:
        """The images at the side that the network works on."""
        if images.shape[-1] != self.side:
            images = F.avg_pool2d(images, math.ceil(images.shape[-1] / self.side), ceil_mode=True)
        return images.contiguous(memory_format=_layout(images.device))

    def encode(self, images: Tensor) -> Tensor:
        """The code (batch, 8, code_side, code_side)."""
        return self.encoder(self.shrink(images) - 0.5)

    def embed(self, code: Tensor) -> Tensor:
        """The embedding (batch, d) of a code."""
        return self.projection(code.flatten(1))

    def forward(self, images: Tensor) -> Tensor:
        """The embedding (batch, d) of images."""
        return self.embed(self.encode(images))

    def decode(self, code: Tensor) -> Tensor:
        """The images (batch, channels, side, side) of a code."""
        *layers, grow, last, squash = cast(list[Any], self.decoder)
        small = nn.Sequential(*layers)(code)
        # The same as last(grow(small)). Summing the 32 channels first leaves far less to grow.
        taps = F.conv2d(small, last.weight.movedim(2, 0).flatten(0, 1)[..., None])
        above, level, below = F.pad(grow(taps), (0, 0, 1, 1)).chunk(3, 1)
        return squash(
            above[:, :, :-2] + level[:, :, 1:-1] + below[:, :, 2:] + last.bias[:, None, None]
        )
