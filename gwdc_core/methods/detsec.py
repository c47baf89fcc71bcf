"""DeTSEC (Ienco and Interdonato, PAKDD 2020): an attentive, gated GRU autoencoder.

Both decoders are trained and attention is masked, as the paper's equations have it, so padding
never changes an embedding.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from gwdc_core.methods.gru import PairedGRU, PairedLinear
from gwdc_core.methods.options import DeTSECSettings
from gwdc_core.methods.progress import Reporter, Snapshot
from gwdc_core.methods.teacher import Projection, likeness_loss
from gwdc_core.methods.training import (
    Stage,
    evaluating,
    in_sequence,
    load_weights,
    pick_device,
    seeded,
    train,
    weights_of,
)
from gwdc_core.methods.two_stage import TwoStageClusterer
from gwdc_core.resample import resample
from gwdc_core.series import Series, by_length, lengths_of, n_channels, own_order, take

_QUICK_STEPS = 48  # time steps; longer series are averaged down, as a GRU's cost is per step
_REBUILT = 8  # series of each batch that the quick preset decodes
_TEACHERS = ("kernel", "slope", "word", "level")
_MAX_TRAINED = 2000
_SMALL_SET = 1000


class Network(nn.Module):
    """Encoder and decoders. In every (2, ...) the first half is forwards, the second backwards."""

    def __init__(self, channels: int, width: int, projected: int = 0) -> None:
        super().__init__()
        self.encoder = PairedGRU(channels, width)
        self.attention = PairedLinear(width, width)
        self.query = nn.Parameter(torch.randn(2, 1, width) / width**0.5)
        self.gate = PairedLinear(width, width)
        self.decoder = PairedGRU(width, width)
        self.output = PairedLinear(width, channels)
        self.projection = Projection(width, projected) if projected else nn.Identity()

    def encode(self, x: Tensor, valid: Tensor) -> tuple[Tensor, Tensor]:
        """The code (batch, width) and the attention (steps, 2, batch, 1)."""
        states = self.encoder(x, len(x))  # (steps, 2, batch, width)
        scores = (self.attention(states).tanh() * self.query).sum(3, keepdim=True)
        attention = scores.masked_fill(~valid, -torch.inf).softmax(0)
        context = (attention * states).sum(0)  # (2, batch, width)
        return (self.gate(context).sigmoid() * context).sum(0), attention

    def decode(self, code: Tensor, steps: int) -> Tensor:
        """The series and its reverse, (steps, 2, batch, channels)."""
        return self.output(self.decoder(code.expand(2, -1, -1), steps))


def both_ways(padded: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Pair each series of (batch, steps, channels) with its reverse within its own length.

    Returns (steps, 2, batch, channels) and which steps are real, (steps, 1, batch, 1).
    """
    x = padded[:, : int(lengths.max())].transpose(0, 1)
    mirror = lengths.to(x.device) - 1 - torch.arange(len(x), device=x.device)[:, None]
    reverse = x.gather(0, mirror.clamp(min=0)[..., None].expand_as(x))
    return torch.stack((x, reverse), 1), (mirror >= 0)[:, None, :, None]


def _batches(lengths: Tensor, size: int) -> Iterator[Tensor]:
    """Endless batches of series of similar length, so that little of each is padding."""
    while True:
        order = (lengths * (1 + 0.3 * torch.rand(len(lengths)))).argsort()
        batches = order.tensor_split(math.ceil(len(order) / size))
        yield from (batches[i] for i in torch.randperm(len(batches)))


@dataclass(kw_only=True, eq=False, repr=False)
class DeTSEC(TwoStageClusterer, DeTSECSettings):
    """Cluster series of any lengths and channels by a recurrent autoencoder's embedding.

    The quick preset averages long series down to about 48 steps, trains for a fixed number of
    batches, and also learns which series are alike. The paper preset takes every step, and
    trains for 50 + 250 epochs.
    """

    def _stages(self, n: int) -> tuple[Stage, Stage]:
        if self.preset == "quick":
            first, second = Stage("Pre-training", 300, 32, 1e-2), Stage("Refining", 100, 32, 2e-3)
        else:
            epoch = math.ceil(n / (self.batch_size or 16))
            first = Stage("Pre-training", 50 * epoch, 16, 1e-4, anneal=False)
            second = Stage("Refining", 250 * epoch, 16, 1e-4, anneal=False)
        return in_sequence(
            first.adjusted(self, self.steps), second.adjusted(self, self.refine_steps)
        )

    def _pad(self, series: Series) -> tuple[Tensor, Tensor]:
        """The series as the network reads them, (n, steps, channels), and their lengths."""
        lengths = np.ceil(lengths_of(series) / self.state_["stride"]).astype(np.int64)
        padded = np.zeros((len(series), lengths.max(), n_channels(series)), np.float32)
        for rows, block in by_length(series):
            steps = lengths[rows][0]
            padded[rows, :steps] = resample(block, steps).swapaxes(1, 2) / self.state_["unit"]
        return torch.tensor(padded, device=pick_device(self.device)), torch.tensor(lengths)

    def _network(self) -> Network:
        sizes = *self.state_["shape"], self.state_["projected"]
        return Network(*map(int, sizes)).to(pick_device(self.device))

    def _fitted_network(self) -> Network:
        with seeded(0):
            network = self._network()
        load_weights(network, self.state_)
        return network

    def _fit(self, series: Series, report: Reporter) -> np.ndarray:
        quick, n = self.preset == "quick", len(series)
        sample = take(series, self._sample(n, _MAX_TRAINED if quick else n))
        width = self.hidden_size or (64 if quick or n < _SMALL_SET else 512)
        long = np.percentile(lengths_of(series), 90)
        lesson = self._lesson(sample, _TEACHERS, width)
        self.state_["shape"] = np.array([n_channels(series), width])
        self.state_["stride"] = np.array(max(1, long / _QUICK_STEPS) if quick else 1)
        # One common unit keeps unscaled values in the range where gates respond.
        self.state_["unit"] = np.array(np.sqrt(np.mean([np.mean(s**2) for s in sample])) or 1.0)
        padded, lengths = self._pad(sample)
        watched = self._watched(n)
        first, second = self._stages(len(sample))
        epoch = math.ceil(len(sample) / second.batch_size)
        with seeded(self._seed):
            network = self._network()
            taught = padded.new_tensor(lesson)
            centroid_of = padded.new_empty(len(sample), width)

            def losses(rows: Tensor, refining: bool) -> dict[str, Tensor]:
                x, valid = both_ways(padded[rows], lengths[rows])
                code, _ = network.encode(x, valid)
                z, some = network.projection(code), slice(_REBUILT if quick else None)
                x, valid = x[:, :, some], valid[:, :, some]
                error = ((network.decode(code[some], len(x)) - x) * valid).square().sum((0, 2, 3))
                # Per series as published, or per value, so that the teacher counts on any data.
                error = error / (valid.sum() * x.shape[3] if quick else len(rows))
                parts = {"forward reconstruction": error[0], "backward reconstruction": error[1]}
                if quick:
                    parts["likeness"] = likeness_loss(z, taught[rows])
                if refining:
                    parts["distance to centroid"] = (z - centroid_of[rows]).square().sum(1).mean()
                return parts

            def pre_training(step: int, rows: Tensor) -> dict[str, Tensor]:
                return losses(rows, refining=False)

            def refinement(step: int, rows: Tensor) -> dict[str, Tensor]:
                if step % (max(epoch, 50) if quick else epoch) == 0:
                    clusters, centroids = self._refinement_clusters(self._encode(network, sample))
                    centroid_of.copy_(torch.tensor(centroids[clusters]))
                return losses(rows, refining=True)

            def snapshot() -> Snapshot:
                with evaluating(network):
                    x, valid = both_ways(*self._pad(take(series, watched[:1])))
                    rebuilt = network.decode(network.encode(x, valid)[0], len(x))
                pair = torch.stack((x, rebuilt))[:, :, 0, 0, 0].cpu().numpy()
                return self._snapshot(watched, self._encode(network, take(series, watched)), pair)

            batches = _batches(lengths, first.batch_size)
            train(first, network, batches, pre_training, report, snapshot)
            train(second, network, batches, refinement, report, snapshot)
        self.state_ |= weights_of(network)
        return self._encode(network, series)

    def _encode(self, network: Network, series: Series) -> np.ndarray:
        width = int(self.state_["shape"][1])
        embedding = np.empty((len(series), int(self.state_["projected"]) or width), np.float32)
        lengths = lengths_of(series)
        order = own_order(series)  # rounding depends on the place in a batch
        cells = lengths.max() / self.state_["stride"] * width
        parts = math.ceil(len(series) / np.clip(2**21 / cells, 1, 128))
        with evaluating(network):
            for rows in np.array_split(order[np.argsort(lengths[order], kind="stable")], parts):
                code, _ = network.encode(*both_ways(*self._pad(take(series, rows))))
                embedding[rows] = network.projection(code).cpu().numpy()
        return embedding

    def _embed(self, series: Series) -> np.ndarray:
        return self._encode(self._fitted_network(), series)

    def _explain(self, series: Series, direction: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            _, attention = self._fitted_network().encode(*both_ways(*self._pad(series)))
        forwards, backwards = attention[:, :, 0, 0].T.cpu().numpy()
        weights = resample(np.stack((forwards, backwards[::-1])), series[0].shape[1])
        return weights / weights.sum(1, keepdims=True)
