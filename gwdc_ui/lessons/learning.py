"""Lessons on how images and series become clusters, and how those are scored."""

from typing import Any

import numpy as np
import pandas as pd
import torch

from gwdc_core.analysis import groups
from gwdc_core.imaging.options import ImageSettings, WaveletSettings
from gwdc_core.resample import resample
from gwdc_core.runs.repeats import SCORES
from gwdc_core.settings import pick
from gwdc_ui import pictures, state
from gwdc_ui.colours import BLUE, GREY, ORANGE, colour
from gwdc_ui.figures import results
from gwdc_ui.figures.parts import axis, bars, dots, figure, line, marked
from gwdc_ui.figures.series import STEPS, value_span
from gwdc_ui.lessons.lesson import HEIGHT, Lesson, the_series
from gwdc_ui.live import Board, Slider, panels
from gwdc_ui.server import services

_SAMPLE = 120
_CODE = 32


def _images_of(series: list[np.ndarray]) -> np.ndarray:
    values = state.values() | {"image_size": min(state.get("image_size"), 64)}
    return pictures.enhanced(pictures.images(series, values), values)


def _linear_autoencoder() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best linear autoencoder of a sample's images: their mean, its axes, and their codes."""

    def fit() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows = np.linspace(0, state.data().n_series - 1, min(_SAMPLE, state.data().n_series))
        flat = _images_of(pictures.current_series(rows.astype(int))).reshape(len(rows), -1)
        u, s, axes = np.linalg.svd(flat - flat.mean(0), full_matrices=False)
        return flat.mean(0), axes[:_CODE].copy(), (u * s)[:, :_CODE]

    settings = pick(ImageSettings, state.values()) | pick(WaveletSettings, state.values())
    key = ("lesson", state.data().digest, state.get("scaling"), state.channel(), *settings.values())
    return services.remember(key, fit, lambda parts: parts[1].nbytes)


def _autoencoder(values: dict[str, Any]) -> Board:
    (image,), kind = _images_of([the_series()]), state.get("image")
    mean, axes, _ = _linear_autoencoder()
    axes = axes[: values["code"]]
    code = axes @ (image.ravel() - mean)
    rebuilt = (mean + code @ axes).reshape(image.shape)
    x = axis("Place in the code", (0, _CODE + 1))
    chart = figure([bars(np.arange(len(code)) + 1, code)], x, axis("Value"), HEIGHT)
    error = f"Typical error: {np.sqrt(np.mean((rebuilt - image) ** 2)):.1f} grey levels"
    before = pictures.panel(image, kind, f"Input: {image.size:,} pixels")
    middle = panels.chart(chart, f"The code: {len(code)} numbers")
    after = pictures.panel(rebuilt, kind, "Rebuilt", caption=error)
    return Board([panels.row(before, middle, after, most=340)])


def _sharpening(values: dict[str, Any]) -> Board:
    from gwdc_core.methods.dc import sharpen, soft_assignments  # imports scikit-learn
    from gwdc_core.methods.graph.centres import k_means

    codes = np.pad(_linear_autoencoder()[2], ((0, 0), (0, 1)))[:, :2]
    points = torch.tensor(1.5 * codes / max(codes.std(), 1e-9), requires_grad=True)
    start = k_means(codes, min(max(len(state.data().classes or "abc"), 2), 8, len(codes)), 0, 1)
    centres = torch.stack([points.detach()[start == c].mean(0) for c in np.unique(start)])
    span = value_span([points.detach().numpy().ravel()])
    unsure = int(soft_assignments(points, centres).amax(1).argmin())
    for _ in range(values["rounds"]):
        q = soft_assignments(points, centres)
        (gradient,) = torch.autograd.grad(-(sharpen(q.detach()) * q.log()).sum(), points)
        points = points - 0.5 * gradient
    q, (x, y) = soft_assignments(points, centres).detach(), points.detach().numpy().T
    nearest = q.argmax(1).numpy()
    tints = [colour(c) for c in range(len(centres))]
    traces = [
        marked(dots(x[nearest == c], y[nearest == c], tint, 6), c) for c, tint in enumerate(tints)
    ]
    traces.append(dots(x[[unsure]], y[[unsure]], GREY, 14, "least certain at the start"))
    plane = figure(traces, axis("First number", span), axis("Second number", span), HEIGHT)
    sure = f"The largest q of a series is {q.amax(1).mean():.0%} on average"
    shown = [panels.chart(plane, "Two numbers of each code", sure)]
    for shares, title in ((q, "Its assignment q"), (sharpen(q), "Its target p")):
        trace = bars(np.arange(len(tints)), shares[unsure].numpy(), tints)
        chart = figure([trace], axis("Cluster", dtick=1), axis("Share", (0, 1)), HEIGHT)
        shown.append(panels.chart(chart, title))
    return Board([panels.row(*shown, weights=(2, 1, 1))])


def _attention(values: dict[str, Any]) -> Board:
    series = resample(the_series(), min(len(the_series()), 64))
    peak = max(np.abs(series).max(), 1e-300)
    states = series / peak
    weights = torch.softmax(torch.tensor(values["focus"] * states), 0).numpy()
    context = float(weights @ states)
    gate = 1 / (1 + np.exp(-values["gate"]))
    steps = np.arange(len(states))
    traces = [
        line(steps, states, GREY, name="states h"),
        line(steps[[0, -1]], [context] * 2, BLUE, 2, f"context c = {context:.2f}"),
        marked(line(steps[[0, -1]], [gate * context] * 2, ORANGE, 2, f"gated: {gate:.2f} × c"), 1),
    ]
    left = figure(traces, STEPS, axis("State"), HEIGHT)
    y = axis("Weight", (0, max(0.1, weights.max())))
    right = panels.chart(figure([bars(steps, weights)], STEPS, y, HEIGHT), "Attention a")
    return Board([panels.row(panels.chart(left, "One unit's states"), right)])


def _scores(values: dict[str, Any]) -> Board:
    from gwdc_core.analysis.scores import contingency, score  # imports scikit-learn

    classes = groups.codes_of(state.data())[:5000]
    if not 2 <= classes.max() + 1 <= 60:
        classes = np.repeat(np.arange(3), 100)
    rng, k = np.random.default_rng(0), (classes.max() + 1) * values["pieces"]
    place_in_order = classes.argsort(kind="stable").argsort()
    clusters = classes * values["pieces"] + place_in_order % values["pieces"]
    shuffled = rng.random(len(classes)) < values["shuffled"]
    clusters = np.where(shuffled, rng.integers(k, size=len(classes)), clusters)
    table, found = pd.DataFrame(contingency(classes, clusters)), score(classes, clusters)
    chart = results.confusion(table.rename_axis(index="Class", columns="Cluster"))
    figures = [(label, f"{found[key]:.2f}", "") for key, label in SCORES.items()]
    row = panels.row(panels.chart(chart, "Series"), most=160 + 180 * values["pieces"])
    return Board([row], figures)


LESSONS = (
    Lesson(
        "Autoencoder",
        "Squeeze the image through a code",
        "An encoder turns the image into a few numbers, and a decoder must rebuild it from those "
        "alone. So the code holds what varies most, which need not be what sets groups apart. "
        "This one is linear, so that it answers at once. DC's is convolutional, and by default "
        "also learns which images are alike: watch it on the Train page.",
        r"z = f(x), \quad \hat x = g(z) \\[4pt] L = \lVert x - \hat x \rVert^2",
        lambda: [Slider("code", "Numbers in the code", 1, _CODE, 1, 4)],
        _autoencoder,
    ),
    Lesson(
        "Sharpening",
        "Sharpen the assignments",
        "Each code belongs a little to every centre, and most to the nearest: that is *q*. "
        "The target *p* squares it, which favours the nearest, and divides by each cluster's size, "
        "which can tip a doubtful series to a smaller cluster. Training moves *q* towards *p*, so "
        "clusters tighten without any label, though a wrong first guess tightens too. This is "
        "DC's paper preset. The quick one aims at the clusters of a neighbour graph instead.",
        r"q_{ik} \propto \big(1 + \lVert z_i - \mu_k \rVert^2\big)^{-1} \\[4pt]"
        r"p_{ik} \propto q_{ik}^2 \Big/ \textstyle\sum_j q_{jk}, \quad L = -\sum p \log q",
        lambda: [Slider("rounds", "Rounds of training", 0, 30, 1, 0)],
        _sharpening,
        uses_series=False,
    ),
    Lesson(
        "Attention",
        "Attention and gates",
        "DeTSEC reads the series step by step, in both directions. Attention is a weighted mean "
        "of its states, and a gate decides how much of each direction reaches the embedding. In "
        "this one-unit illustration the state is the series, and you set what DeTSEC would learn.",
        r"a = \operatorname{softmax}_t(u \cdot h_t), \quad c = \textstyle\sum_t a_t h_t \\[4pt]"
        r"z = \sigma(g_f)\, c_f + \sigma(g_b)\, c_b",
        lambda: [
            Slider("focus", "Attention weight u", -10, 10, 0.1, 3.0),
            Slider("gate", "Gate input g", -5, 5, 0.1, 1.0),
        ],
        _attention,
    ),
    Lesson(
        "Scores",
        "What NMI and accuracy mean",
        "Accuracy pairs each cluster with one class, as well as can be, and counts the series "
        "that fit. NMI asks how much the cluster tells you about the class, and ARI how much more "
        "often than by chance pairs of series are kept together or apart. Start from perfect "
        "clusters and spoil them. Guessing takes only ARI to about 0: accuracy stays above it, and "
        "so does NMI when classes are small. Splitting classes costs NMI least.",
        r"\text{NMI} = \frac{2\, I(Y; C)}{H(Y) + H(C)} \\[4pt]"
        r"\text{ACC} = \max_\pi \tfrac1n \textstyle\sum_i [\, y_i = \pi(c_i) \,]",
        lambda: [
            Slider("shuffled", "Share assigned at random", 0, 1, 0.01, 0.0),
            Slider("pieces", "Clusters per class", 1, 3, 1, 1),
        ],
        _scores,
        uses_series=False,
    ),
)
