"""DC, the deep clustering network of the GW-DC paper (section 2.3).

A convolutional autoencoder learns the enhanced images. Its decoder is then dropped, and encoder
and centres are refined as in DEC (Xie, Girshick and Farhadi, 2016). The target of that stage is
DEC's sharpened assignment, not the true label that the paper's equation 15 names.
"""

import math
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gwdc_core.methods.image_feed import Distortion, ImageFeed, channel_mix
from gwdc_core.methods.options import DCSettings
from gwdc_core.methods.progress import Reporter, Snapshot
from gwdc_core.methods.readout import k_means
from gwdc_core.methods.training import (
    Stage,
    evaluating,
    in_sequence,
    load_weights,
    pick_device,
    seeded,
    shuffled_batches,
    train,
    weights_of,
)
from gwdc_core.methods.two_stage import TwoStageClusterer
from gwdc_core.series import Series, take

_STAGES = {
    "quick": (Stage("Pre-training", 400, 32, 1e-2), Stage("Refining", 100, 32, 3e-3)),
    "paper": (
        Stage("Pre-training", 300, 64, 1e-3, anneal=False),
        Stage("Refining", 100, 64, 1e-3, anneal=False),
    ),
}
_DISTORTION = Distortion(warp=0.5, crop=0.3, shift=0.1, noise=0.2)
_QUICK_SIDE = 32  # the first and last layers cost most, in proportion to the pixels
_MOST_TRAINED = 2000


def _conv(inputs: int, outputs: int, kernel: tuple[int, int]) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, padding=(kernel[0] // 2, kernel[1] // 2))


def _down(inputs: int, outputs: int, kernel: tuple[int, int]) -> list[nn.Module]:
    # Pooling first leaves a quarter of the pixels for batch norm and ReLU.
    pool = nn.MaxPool2d(2, ceil_mode=True)
    return [_conv(inputs, outputs, kernel), pool, nn.BatchNorm2d(outputs), nn.ReLU(True)]


def _up(inputs: int, outputs: int, kernel: tuple[int, int], side: int) -> list[nn.Module]:
    grow = nn.Upsample((side, side))
    return [_conv(inputs, outputs, kernel), nn.BatchNorm2d(outputs), nn.ReLU(True), grow]


class Autoencoder(nn.Module):
    """Images (batch, channels, size, size) in 0..1 to a code, and back at `side` pixels."""

    def __init__(self, channels: int, side: int) -> None:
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
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def shrink(self, images: Tensor) -> Tensor:
        """The images at the side that the network works on."""
        if images.shape[-1] != self.side:
            images = F.avg_pool2d(images, math.ceil(images.shape[-1] / self.side), ceil_mode=True)
        return images.contiguous(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> Tensor:
        """The embedding (batch, 8 · code_side²)."""
        return self.encoder(self.shrink(images) - 0.5).flatten(1)

    def reconstruct(self, images: Tensor) -> Tensor:
        """(batch, channels, side, side)."""
        *layers, grow, last, squash = cast(list[Any], self.decoder)
        small = nn.Sequential(*layers)(self.encoder(self.shrink(images) - 0.5))
        # The same as last(grow(small)). Summing the 32 channels first leaves far less to grow.
        taps = F.conv2d(small, last.weight.movedim(2, 0).flatten(0, 1)[..., None])
        above, level, below = F.pad(grow(taps), (0, 0, 1, 1)).chunk(3, 1)
        return squash(
            above[:, :, :-2] + level[:, :, 1:-1] + below[:, :, 2:] + last.bias[:, None, None]
        )


def soft_assignments(embedding: Tensor, centres: Tensor) -> Tensor:
    """Student's t kernel between (n, d) and (k, d), normalised over the centres."""
    kernel = 1 / (1 + (embedding[:, None] - centres).square().sum(2))
    return kernel / kernel.sum(1, keepdim=True)


def sharpen(assignments: Tensor) -> Tensor:
    """DEC's target: squared assignments, corrected for cluster size."""
    weight = assignments.square() / assignments.sum(0)
    return weight / weight.sum(1, keepdim=True)


@dataclass(kw_only=True, eq=False, repr=False)
class DC(TwoStageClusterer, DCSettings):
    """Cluster series by an autoencoder of their enhanced images, refined as in DEC.

    The quick preset reconstructs each image from a distorted series, on images averaged down to
    at most 32 pixels, and starts the centres from the neighbour graph. The paper preset
    reconstructs the image itself, at full size, and starts from k-means.
    """

    def _parts(self) -> tuple[ImageFeed, Autoencoder]:
        mix, device, side = self.state_["mix"], pick_device(self.device), self.image_size
        if self.preset == "quick":
            side = math.ceil(side / math.ceil(side / _QUICK_SIDE))
        return ImageFeed(self, mix, device), Autoencoder(len(mix), side).to(device)

    def _fitted_parts(self) -> tuple[ImageFeed, Autoencoder]:
        with seeded(0):
            feed, network = self._parts()
        load_weights(network, self.state_)
        return feed, network.eval()

    def _fit(self, series: Series, report: Reporter) -> np.ndarray:
        sample = take(series, self._sample(len(series), _MOST_TRAINED))
        watched = self._watched(len(series))
        first, second = _STAGES[self.preset]
        first, second = in_sequence(
            first.adjusted(self, self.steps), second.adjusted(self, self.refine_steps)
        )
        self.state_["mix"] = channel_mix(sample)
        with seeded(self._seed):
            feed, network = self._parts()
            x = feed.training_series(sample)
            distort = _DISTORTION if self.preset == "quick" else lambda batch: batch

            def reconstruction(step: int, rows: Tensor) -> dict[str, Tensor]:
                clean = network.shrink(feed.images(x[rows]))
                given = feed.images(distort(x[rows])) if self.preset == "quick" else clean
                return {"reconstruction": F.mse_loss(network.reconstruct(given), clean)}

            def snapshot(centres: Tensor | None = None) -> Snapshot:
                embedding = feed.embed(take(series, watched), network)
                if centres is not None:
                    return self._snapshot(watched, embedding, None, _nearest(embedding, centres))
                with evaluating(network):
                    image = feed.images_of(series[watched[0]][None])
                    pair = torch.cat([network.shrink(image), network.reconstruct(image)])
                return self._snapshot(watched, embedding, 255 * pair[:, 0].cpu().numpy())

            batches = shuffled_batches(len(x), first.batch_size)
            train(first, network, batches, reconstruction, report, snapshot)
            if second.steps and not report.stopped:
                start, centroids = self._refinement_clusters(feed.embed(sample, network))
                centres = nn.Parameter(x.new_tensor(centroids))
                target = F.one_hot(torch.tensor(start).long(), len(centres)).to(x)
                # Fixed statistics keep each batch's embedding the same as the one the target saw.
                network.eval()
                refresh = max(40, len(x) // second.batch_size)

                def clustering(step: int, rows: Tensor) -> dict[str, Tensor]:
                    # A graph's clusters need not be round, so they are the first target.
                    if step % refresh == 0 and (step or self._read_out == "kmeans"):
                        target.copy_(
                            _fresh_target(x.new_tensor(feed.embed(sample, network)), centres)
                        )
                    q = soft_assignments(network(feed.images(distort(x[rows]))), centres)
                    return {"clustering": -(target[rows] * q.log()).sum(1).mean()}

                trained = nn.ModuleList([network.encoder, nn.ParameterList([centres])])
                train(second, trained, batches, clustering, report, lambda: snapshot(centres))
                self.state_["centres"] = centres.detach().cpu().numpy()
        self.state_ |= weights_of(network)
        return feed.embed(series, network)

    def _embed(self, series: Series) -> np.ndarray:
        feed, network = self._fitted_parts()
        return feed.embed(series, network)

    def _partition(self, embedding: np.ndarray, neighbours: np.ndarray, k: int) -> np.ndarray:
        if len(self.state_.get("centres", ())) == k:
            clusters = _nearest(embedding, torch.tensor(self.state_["centres"]))
            if len(np.unique(clusters)) == k:
                return clusters
            return k_means(embedding, k, self._seed)  # refinement emptied a cluster: re-seed
        return super()._partition(embedding, neighbours, k)

    def _explain(self, series: Series, direction: np.ndarray) -> np.ndarray:
        feed, network = self._fitted_parts()
        return feed.saliency(series[0], lambda image: network(image) @ image.new_tensor(direction))


def _nearest(embedding: np.ndarray, centres: Tensor) -> np.ndarray:
    return torch.cdist(torch.tensor(embedding), centres.detach().cpu()).argmin(1).numpy()


@torch.no_grad()
def _fresh_target(embedding: Tensor, centres: Tensor) -> Tensor:
    """The sharpened assignments, after moving any empty centre onto the worst-served series."""
    distance, cluster = torch.cdist(embedding, centres).min(1)
    empty = torch.bincount(cluster, minlength=len(centres)) == 0
    centres[empty] = embedding[distance.topk(int(empty.sum())).indices]
    return sharpen(torch.cat([soft_assignments(part, centres) for part in embedding.split(128)]))
