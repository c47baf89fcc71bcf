"""The list of methods, with each one's settings. Imports nothing heavy."""

import math
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from gwdc_core.imaging.options import KINDS, PICTURE_DEFAULTS, ImageSettings, WaveletSettings
from gwdc_core.settings import Setting, declared, pick, setting

if TYPE_CHECKING:
    from gwdc_core.methods.base import Clusterer

MAX_CLUSTERS = 500
_QUICK_SIDE = 64  # DC's first and last layers cost most, in proportion to the pixels


@dataclass(frozen=True)
class Similarity:
    """A meaning of "alike"."""

    title: str
    meaning: str


SIMILARITIES = {
    "patterns": Similarity("Patterns", "The same shapes occur, wherever they do."),
    "profile": Similarity("Profile", "They rise and fall at the same times, at any level."),
    "values": Similarity("Values", "They have the same values at the same times."),
    "images": Similarity("Images", "Their enhanced images look alike."),
}
PATTERN_VIEWS = ("kernel", "slope", "word", "activity", "level", "image")


def _of_other_kinds(settings: ImageSettings) -> set[str]:
    others = tuple(f"{kind}_" for kind in KINDS if kind != settings.image)
    return {name for name in PICTURE_DEFAULTS if name.startswith(others)}


@dataclass(kw_only=True, eq=False, repr=False)
class ClusterSettings:
    """What every method takes."""

    n_clusters: int | None = setting(
        None, "Clusters (k)", "How many groups to form.", low=1, high=MAX_CLUSTERS, of=int
    )
    scaling: str = setting(
        "auto",
        "Scaling",
        "Standardise each series, each channel over the data set, or nothing. "
        "Auto is per series for one channel and per channel for several, or what GW-Fusion's "
        "similarity calls for.",
        choices=("auto", "series", "channel", "none"),
    )
    random_state: int | None = setting(
        0, "Seed", "The same seed gives the same clusters.", low=0, high=2**32 - 1, of=int
    )

    def unused(self) -> set[str]:
        """The settings that have no effect, given the others."""
        return set()


@dataclass(kw_only=True, eq=False, repr=False)
class KShapeSettings(ClusterSettings):
    """k-Shape's settings."""

    def unused(self) -> set[str]:
        """It always standardises each series."""
        return {"scaling"}


@dataclass(kw_only=True, eq=False, repr=False)
class NetworkSettings(ClusterSettings):
    """What every method with a network takes. Values left open come from effort and preset."""

    effort: str = setting(
        "balanced",
        "Effort",
        "How long to train. GW-Fusion's fast takes fewer features, and its best is its balanced.",
        choices=("fast", "balanced", "best"),
    )
    steps: int | None = setting(
        None, "Training steps", "Batches in the first stage.", low=1, high=10**7, of=int
    )
    batch_size: int | None = setting(
        None, "Batch size", "Series in each step.", low=2, high=1024, of=int
    )
    learning_rate: float | None = setting(
        None, "Learning rate", "Adam's largest step size.", low=1e-06, high=10.0, of=float
    )
    device: str = setting(
        "auto",
        "Device",
        "Auto takes a CUDA card that works, and otherwise the CPU.",
        choices=("auto", "cpu", "cuda", "mps"),
    )


@dataclass(kw_only=True, eq=False, repr=False)
class TwoStageSettings(NetworkSettings):
    """What the two papers' autoencoder methods share."""

    preset: str = setting(
        "quick",
        "Preset",
        "Quick takes seconds. Paper follows the published recipe, and can take hours.",
        choices=("quick", "paper"),
    )
    refine_steps: int | None = setting(
        None, "Refinement steps", "Batches in the second stage.", low=0, high=10**7, of=int
    )
    read_out: str | None = setting(
        None,
        "Read-out",
        "Form clusters from the neighbour graph (quick preset) or by k-means (paper preset).",
        choices=("graph", "kmeans"),
        of=str,
    )


@dataclass(kw_only=True, eq=False, repr=False)
class DCSettings(WaveletSettings, ImageSettings, TwoStageSettings):
    """DC's settings."""

    @property
    def network_side(self) -> int:
        """The pixels along each side that the network works on."""
        factor = math.ceil(self.image_size / _QUICK_SIDE) if self.preset == "quick" else 1
        return math.ceil(self.image_size / factor)

    def unused(self) -> set[str]:
        """Those of the other image kinds."""
        return _of_other_kinds(self)


@dataclass(kw_only=True, eq=False, repr=False)
class DeTSECSettings(TwoStageSettings):
    """DeTSEC's settings."""

    hidden_size: int | None = setting(
        None, "GRU width", "Units in each GRU and in the embedding.", low=2, high=1024, of=int
    )


@dataclass(kw_only=True, eq=False, repr=False)
class FusionSettings(WaveletSettings, ImageSettings, NetworkSettings):
    """GW-Fusion's settings."""

    similarity: str = setting(
        "auto",
        "Similarity",
        "What makes two series alike. Auto takes patterns, profile or values, whichever gives "
        "the clearest groups.",
        choices=("auto", *SIMILARITIES),
    )
    kernel_view: bool = setting(True, "Kernel view", "How often small patterns occur.")
    slope_view: bool = setting(True, "Slope view", "The same, in the series' differences.")
    word_view: bool = setting(True, "Word view", "Counts of Fourier words in sliding windows.")
    activity_view: bool = setting(
        True, "Activity view", "When a one-channel series moves, up or down."
    )
    level_view: bool = setting(True, "Level view", "How high each of several channels lies.")
    image_view: bool = setting(False, "Image view", "What the enhanced images show.")

    def unused(self) -> set[str]:
        """It trains nothing, and only some similarities look at views or images."""
        has_views = self.similarity in ("auto", "patterns")
        unused = {"steps", "batch_size", "learning_rate"} | _of_other_kinds(self)
        if not has_views:
            unused |= {"effort", *(f"{name}_view" for name in PATTERN_VIEWS)}
        if self.similarity != "images" and not (has_views and self.image_view):
            unused |= {*PICTURE_DEFAULTS, "device"}
        return unused


@dataclass(frozen=True)
class Method:
    """A method as front ends see it. `estimator` is "module.Class" within this package."""

    title: str
    summary: str
    settings: type
    estimator: str

    def build(self, values: dict[str, Any]) -> "Clusterer":
        """An unfitted estimator with those of the values that this method takes."""
        module, name = self.estimator.split(".")
        estimator = getattr(import_module(f"gwdc_core.methods.{module}"), name)
        return estimator(**pick(self.settings, values))

    def applicable(self, values: dict[str, Any]) -> list[str]:
        """The settings that have an effect at these values."""
        unused = self.settings(**pick(self.settings, values)).unused()
        return [name for name in declared(self.settings) if name not in unused]


METHODS = {
    "fusion": Method(
        "GW-Fusion",
        "Recommended. Tries three meanings of alike, and keeps the clearest groups.",
        FusionSettings,
        "fusion.GWFusion",
    ),
    "dc": Method(
        "DC",
        "The GW-DC paper's method: an autoencoder on the enhanced images, then sharpening.",
        DCSettings,
        "dc.DC",
    ),
    "detsec": Method(
        "DeTSEC",
        "A recurrent autoencoder with attention. Reads the series, not the images.",
        DeTSECSettings,
        "detsec.DeTSEC",
    ),
    "kmeans": Method(
        "k-means", "Baseline: k-means on the scaled series.", ClusterSettings, "baselines.KMeans"
    ),
    "kshape": Method(
        "k-Shape",
        "Baseline: clusters by cross-correlation, so it ignores shifts in time.",
        KShapeSettings,
        "baselines.KShape",
    ),
}


def all_settings() -> dict[str, Setting]:
    """Every setting that some method takes, by name."""
    return {k: v for method in METHODS.values() for k, v in declared(method.settings).items()}
