"""Runs of earlier formats, brought up to date as they are read. Their files stay unchanged.

Format 2 gave the graph its own arrays, GW-Fusion its similarities, the networks their projection,
and data its times and facts.
"""

import math
from typing import Any

import numpy as np

_ALL_VOTERS = 20
_QUICK_SIDE = 32  # the most pixels that DC's quick preset worked on


def summary_of_format_2(tree: dict[str, Any]) -> dict[str, Any]:
    """A stored run's summary."""
    summary = tree["summary"]
    if tree["format"] == 2:
        return summary
    if summary["method"] != "fusion":
        return summary | {"similarity": None}
    settings = summary["settings"]
    imaged = settings["image_view"] and settings["effort"] != "fast"
    settings = settings | {"similarity": "patterns", "image_view": imaged}
    return summary | {"similarity": "patterns", "settings": settings}


def model_of_format_2(tree: dict[str, Any]) -> dict[str, np.ndarray]:
    """A stored run's model, which goes on placing new series as it did."""
    arrays = dict(tree["model"])
    if tree["format"] == 2:
        return arrays
    for name in ("embedding", "anchors", "neighbours"):
        arrays[f"graph.{name}"] = arrays.pop(f"{name}_")
    arrays["graph.copies"] = np.ones(len(arrays["graph.anchors"]), np.int64)
    arrays["graph.min_voters"] = np.array(_ALL_VOTERS)
    if tree["summary"]["method"] == "kmeans":
        arrays["state.joins_by_vote"] = np.array(True)
    if tree["summary"]["method"] in ("dc", "detsec"):
        arrays["state.projected"] = np.array(0)
    if tree["summary"]["method"] == "dc":
        settings = tree["summary"]["settings"]
        size = settings["image_size"]
        factor = math.ceil(size / _QUICK_SIDE) if settings["preset"] == "quick" else 1
        arrays["state.side"] = np.array(math.ceil(size / factor))
    if tree["summary"]["method"] == "fusion":
        names = ["network" if name == "image" else name for name in arrays["state.view_names"]]
        arrays["state.view_names"], arrays["state.similarity"] = (
            np.array(names),
            np.array("patterns"),
        )
        arrays["state.runners_up.names"] = np.empty(0, str)
        arrays["state.runners_up.ks"] = np.empty(0, int)
        for name in set(names) - {"network"}:
            arrays[f"state.{name}_projection.lift"] = np.empty(0, np.float32)
    return arrays
