"""For each image kind, the ends of its colour bar and the formula behind each pixel."""

from typing import Any

import numpy as np
import torch

from gwdc_core.imaging import gadf, mtf, rp
from gwdc_core.imaging.options import ImageSettings
from gwdc_core.resample import resample, segment_bounds
from gwdc_ui.live.panels import encoded

Explanation = tuple[tuple[str, str], str, dict[str, Any], dict[str, np.ndarray]]
"""The bar's ends, the formula, its terms per time point, and its numbers per pixel."""


def _numbers(values: Any) -> list[str]:
    return [f"{value:.3g}".replace("-", "−") for value in np.asarray(values).tolist()]


def _grayscale(x: torch.Tensor, pixels: np.ndarray, settings: ImageSettings) -> Explanation:
    v = resample(x, settings.image_size)[0].numpy()
    rise = np.clip(v[None] / 2 - v[:, None] / 2, -1e38, 1e38) * 2
    text = "v[{t_j}] − v[{t_i}] = {v_j} − ({v_i})\n= {rise}, grey level {grey}"
    return ("falls", "rises"), text, {"v": _numbers(v)}, {"rise": rise}


def _rp(x: torch.Tensor, pixels: np.ndarray, settings: ImageSettings) -> Explanation:
    distance, unit = rp.distances(x, settings)
    cells = {"distance": (distance * unit)[0].clamp(max=1e38).numpy()}
    text = "‖s[{t_i}] − s[{t_j}]‖ = {distance}\n"
    if settings.rp_threshold == "none":
        return ("near", "far"), text + "grey level {grey}", {}, cells
    epsilon = settings.rp_epsilon
    if settings.rp_threshold == "rate":
        epsilon = float(rp.radius_for_rate(distance, settings.rp_rate) * unit)
    text += f"θ(ε − distance), ε = {epsilon:.3g}: {{recurs}}"
    return ("apart", "recurs"), text, {}, cells | {"recurs": pixels / 255}


def _mtf(x: torch.Tensor, pixels: np.ndarray, settings: ImageSettings) -> Explanation:
    bins = mtf.markov_chain(x, settings)[0][0].numpy() + 1
    blocks = np.split(bins, segment_bounds(len(bins), settings.image_size)[1:-1])
    names = [f"{b.min()}" if b.min() == b.max() else f"{b.min()}…{b.max()}" for b in blocks]
    mean = "mean " * (len(bins) > settings.image_size)
    text = mean + "P(bin {bin_i} → bin {bin_j})\n= {chance}, grey level {grey}"
    return ("0", "1"), text, {"bin": names}, {"chance": pixels / 255}


def _gadf(x: torch.Tensor, pixels: np.ndarray, settings: ImageSettings) -> Explanation:
    angles = np.degrees(np.arccos(gadf.cosines(x, settings.image_size)[0].numpy().clip(-1, 1)))
    name, sign = ("sin", "−") if settings.gadf_method == "difference" else ("cos", "+")
    text = f"{name}(φ[{{t_i}}] {sign} φ[{{t_j}}]) = {name}({{angle_i}}° {sign} {{angle_j}}°)"
    cells = {"field": (pixels / 127.5 - 1).round(4)}
    return ("−1", "1"), text + "\n= {field}, grey level {grey}", {"angle": _numbers(angles)}, cells


def _any_kind(x: torch.Tensor, pixels: np.ndarray, settings: ImageSettings) -> Explanation:
    return ("0", "255"), "pixel ({t_i}, {t_j}): grey level {grey}", {}, {}


_KINDS = {"grayscale": _grayscale, "rp": _rp, "mtf": _mtf, "gadf": _gadf}


def explain(
    kind: str, series: np.ndarray, pixels: np.ndarray, settings: ImageSettings
) -> tuple[tuple[str, str], dict[str, Any]]:
    """The `bar` and `hover` arguments of `panels.image` for this image of this series."""
    bar, text, terms, cells = _KINDS.get(kind, _any_kind)(
        torch.tensor(series)[None], pixels, settings
    )
    terms["t"] = list(range(settings.image_size))
    cells = cells | {"grey": pixels.round()}
    return bar, {"text": text, "terms": terms, "cells": {k: encoded(v) for k, v in cells.items()}}
