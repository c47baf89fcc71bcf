"""DC, the deep clustering network of the GW-DC paper (section 2.3).

A convolutional autoencoder learns the enhanced images. Its decoder is then dropped, and encoder
and centres are refined as in DEC (Xie, Girshick and Farhadi, 2016). The target of that stage is
DEC's sharpened assignment or the graph's clusters, not the true label of the paper's equation 15.

In both stages the quick preset also learns from a teacher, which like the network sees only the
enhanced images.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gwdc_core.methods.autoencoder import Autoencoder
from gwdc_core.methods.graph.centres import k_means
from gwdc_core.methods.graph.graph import Graph
from gwdc_core.methods.image_feed import ImageFeed, channel_mix
from gwdc_core.methods.options import DCSettings
from gwdc_core.methods.progress import Reporter, Snapshot
from gwdc_core.methods.teacher import Projection, likeness_loss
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
from gwdc_core.methods.views.describe import OF_IMAGES
from gwdc_core.series import Series, take

_SHORT_MEMORY = 0.8, 0.95  # Adam's usual averages are slow to follow in so few steps
_STAGES = {
    "quick": (
        Stage("Pre-training", 300, 16, 1e-2, betas=_SHORT_MEMORY),
        Stage("Refining", 60, 16, 2e-3, betas=_SHORT_MEMORY),
    ),
    "paper": (
        Stage("Pre-training", 300, 64, 1e-3, anneal=False),
        Stage("Refining", 100, 64, 1e-3, anneal=False),
    ),
}
_REBUILT = 2  # images of each batch that the quick preset decodes, which leaves time for more steps
_MAX_TRAINED = 2000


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

    The quick preset works on at most 64 pixels, also learns which images are alike, and takes its
    clusters from the neighbour graph. The paper preset only reconstructs, at full size, and starts
    from k-means.
    """

    def _parts(self) -> tuple[ImageFeed, Autoencoder]:
        mix, device = self.state_["mix"], pick_device(self.device)
        network = Autoencoder(len(mix), int(self.state_["side"]), int(self.state_["projected"]))
        return ImageFeed(self, mix, device), network.on(device)

    def _fitted_parts(self) -> tuple[ImageFeed, Autoencoder]:
        with seeded(0):
            feed, network = self._parts()
        load_weights(network, self.state_)
        return feed, network.eval()

    def _fit(self, series: Series, report: Reporter) -> np.ndarray:
        sample = take(series, self._sample(len(series), _MAX_TRAINED))
        watched = self._watched(len(series))
        first, second = _STAGES[self.preset]
        first, second = in_sequence(
            first.adjusted(self, self.steps), second.adjusted(self, self.refine_steps)
        )
        quick = self.preset == "quick"
        self.state_["mix"] = channel_mix(sample)
        self.state_["side"] = np.array(self.network_side)
        lesson = self._lesson(sample, OF_IMAGES)
        with seeded(self._seed):
            feed, network = self._parts()
            # The first layer takes a quarter of a step's time to train, and does as well at random.
            network.first_layer.requires_grad_(not quick)
            # One step per pixel gives exactly the images that the teacher saw.
            x = feed.training_series(sample, per_pixel=1 if quick else 2)
            taught = x.new_tensor(lesson)

            def images_of(rows: Tensor) -> Tensor:
                return network.shrink(feed.images(x[rows]))

            def likeness(z: Tensor, rows: Tensor) -> dict[str, Tensor]:
                return {"likeness": likeness_loss(z, taught[rows])} if quick else {}

            def pre_training(step: int, rows: Tensor) -> dict[str, Tensor]:
                images, rebuilt = images_of(rows), slice(_REBUILT if quick else None)
                code = network.encode(images)
                error = F.mse_loss(network.decode(code[rebuilt]), images[rebuilt])
                return {"reconstruction": error} | likeness(network.embed(code), rows)

            def snapshot(centres: Tensor | None = None) -> Snapshot:
                embedding = feed.embed(take(series, watched), network)
                if centres is not None:
                    return self._snapshot(watched, embedding, None, _nearest(embedding, centres))
                with evaluating(network):
                    image = feed.images_of(series[watched[0]][None])
                    pair = torch.cat([network.shrink(image), network.decode(network.encode(image))])
                return self._snapshot(watched, embedding, 255 * pair[:, 0].cpu().numpy())

            batches = shuffled_batches(len(x), first.batch_size)
            train(first, network, batches, pre_training, report, snapshot)
            if isinstance(network.projection, Projection) and not report.stopped:
                network.projection.correct(feed.embed(sample, network, network.encode), lesson)
            if second.steps and not report.stopped:
                start, centroids = self._refinement_clusters(feed.embed(sample, network))
                centres = nn.Parameter(x.new_tensor(centroids))
                target = F.one_hot(torch.tensor(start).long(), len(centres)).to(x)
                # Fixed statistics keep each batch's embedding the same as the one the target saw.
                network.eval()
                by_centres = self._read_out == "kmeans"
                refresh = max(40, len(x) // second.batch_size)

                def clustering(step: int, rows: Tensor) -> dict[str, Tensor]:
                    # A graph's clusters need not be round, so they stay the target.
                    if by_centres and step % refresh == 0:
                        target.copy_(
                            _fresh_target(x.new_tensor(feed.embed(sample, network)), centres)
                        )
                    z = network(images_of(rows))
                    error = -(target[rows] * soft_assignments(z, centres).log()).sum(1).mean()
                    return {"clustering": error} | likeness(z, rows)

                parts = network.encoder, network.projection, nn.ParameterList([centres])
                trained = nn.ModuleList(parts)
                deciding = centres if by_centres else None
                train(second, trained, batches, clustering, report, lambda: snapshot(deciding))
                if by_centres:
                    self.state_["centres"] = centres.detach().cpu().numpy()
        self.state_ |= weights_of(network)
        return feed.embed(series, network)

    def _embed(self, series: Series) -> np.ndarray:
        feed, network = self._fitted_parts()
        return feed.embed(series, network)

    def _partition(self, graph: Graph, k: int) -> np.ndarray:
        embedding = graph.embedding
        if len(self.state_.get("centres", ())) == k:
            clusters = _nearest(embedding, torch.tensor(self.state_["centres"]))
            if len(np.unique(clusters)) == k:
                return clusters
            return k_means(embedding, k, self._seed)  # refinement emptied a cluster: re-seed
        return super()._partition(graph, k)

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
