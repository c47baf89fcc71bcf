"""The transforms beside pyts, enhancement beside PyWavelets, and loading beside pandas."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pywt

from benchmarks.timing import best_of, header, row, timed
from gwdc_core import enhance, load, to_images
from gwdc_core.data.generated import cylinder_bell_funnel

SIZE = 64


def _pywavelets(images: np.ndarray) -> np.ndarray:
    result = np.empty_like(images)
    for i, image in enumerate(images[:, 0]):
        low, details = pywt.dwt2(image, "haar")
        low = np.where(low > 250, 0.75 * low, low)
        details = [np.where(np.abs(d) < 150, 1.25 * d, d) for d in details]
        result[i, 0] = pywt.idwt2((low, details), "haar").clip(0, 255)
    return result


def main() -> None:
    """Print the table."""
    seconds, _ = timed(lambda: __import__("pyts.image"))
    from pyts.approximation import PiecewiseAggregateApproximation
    from pyts.image import GramianAngularField, MarkovTransitionField, RecurrencePlot

    paa = PiecewiseAggregateApproximation(None, SIZE, overlapping=False).transform

    def grayscale(x: np.ndarray) -> np.ndarray:  # pyts has none: its PAA, then plain NumPy
        v = paa(x)
        return (v[:, None] - v[:, :, None]) * (127.5 / np.ptp(v, axis=1))[:, None, None] + 127.5

    peers = {
        "grayscale": grayscale,
        "rp": lambda x: RecurrencePlot(threshold="point", percentage=20).transform(paa(x)),
        "mtf": MarkovTransitionField(SIZE, n_bins=8).transform,
        "gadf": GramianAngularField(SIZE, method="difference").transform,
    }
    print(f"import pyts.image: {seconds:.0f} s")
    header("Work", "Ours, s", "Peer, s", "Times faster")
    for n in (1000, 10_000):
        x = np.asarray(cylinder_bell_funnel(n).series)[:, 0]
        pairs = {k: (partial(to_images, x, k, SIZE), partial(peer, x)) for k, peer in peers.items()}
        images = to_images(x)
        pairs["enhancement"] = partial(enhance, images), partial(_pywavelets, images)
        for name, pair in pairs.items():
            ours, theirs = (best_of(work, 20 if n == 1000 else 3) for work in pair)
            row(f"{name}, {n:,} series", ours, theirs, theirs / ours)
    with tempfile.TemporaryDirectory() as folder:
        path, data = Path(folder, "Big_TRAIN.tsv"), cylinder_bell_funnel(15_000)
        table = np.column_stack([np.arange(15_000) % 3, np.asarray(data.series)[:, 0]])
        np.savetxt(path, table, "%.8g", "\t")
        ours = best_of(lambda: load(path))
        theirs = best_of(lambda: pd.read_csv(path, sep="\t", header=None))
        row(f"load, {path.stat().st_size / 1e6:.0f} MB .tsv", ours, theirs, theirs / ours)


if __name__ == "__main__":
    main()
