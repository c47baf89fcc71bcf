"""Plotly figures, shared by the pages and the HTML report."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gwdc_core.data import Dataset
from gwdc_core.metrics import contingency
from gwdc_ui import groups
from gwdc_ui.colours import symbol, translucent
from gwdc_ui.groups import Group
from gwdc_ui.result import Result
from gwdc_ui.text import in_figure, short

_WEBGL_FROM = 1500
_MOST_NAMED = 5000  # above this, hover text would be most of what is sent
_MOST_IN_LEGEND = 10
_MOST_TRACES = 100


@st.cache_resource(max_entries=32, hash_funcs=groups.by_digest, show_spinner=False)
def _hover(data: Dataset) -> np.ndarray | None:
    if data.n_series > _MOST_NAMED:
        return None
    return np.array([in_figure(groups.describe(data, row)) for row in range(data.n_series)])


def traces_of(result: Result, parts: list[Group]) -> list[tuple[Group, bool, np.ndarray]]:
    """What each trace of `scatter` holds: its group, whether mismatched, and which series."""
    if len(parts) > _MOST_TRACES:
        rest = np.concatenate([group.rows for group in parts[_MOST_TRACES:]])
        parts = [*parts[:_MOST_TRACES], Group("Others", 9, rest)]
    return [
        (group, wrong, rows)
        for wrong in (False, True)
        for group in parts
        if len(rows := group.rows[result.mismatched[group.rows] == wrong])
    ]


class _Described(go.Figure):
    """A figure given as plain data. Plotly would check and copy every point of it, twice."""

    def __init__(self, traces: list[dict[str, Any]], layout: dict[str, Any]) -> None:
        super().__init__(layout={"template": {}})
        self._description = {"data": traces, "layout": layout | {"template": {"layout": {}}}}

    def to_dict(self) -> dict[str, Any]:
        return self._description


def scatter(
    result: Result,
    points: np.ndarray,
    parts: list[Group],
    selected: np.ndarray | None = None,
    lasso: bool = False,
) -> go.Figure:
    """Every series as a point, coloured by group. Mismatched ones are crosses."""
    n, names = len(points), _hover(result.data)
    size = 9 if n < 300 else 6.5 if n < 3000 else 3.5
    traces = []
    for group, wrong, rows in traces_of(result, parts):
        x, y = points[rows].astype(float).round(3).T.tolist()
        trace = {
            "type": "scattergl" if n >= _WEBGL_FROM else "scatter",
            "mode": "markers",
            "x": x,
            "y": y,
            "text": in_figure(group.name) if names is None else names[rows].tolist(),
            "hoverinfo": "text",
            "name": in_figure(short(group.name, 16)),
            "legendrank": group.code,
            "showlegend": len(parts) <= _MOST_IN_LEGEND
            and (not wrong or len(x) == len(group.rows)),
            "marker": {
                "color": group.colour,
                "size": size * (1.25 if wrong else 1),
                "symbol": "x" if wrong else symbol(group.code),
                "opacity": 0.85,
            },
            "unselected": {"marker": {"opacity": 0.15}},
            "selected": {"marker": {"opacity": 1, "size": size * 1.3}},
        }
        if selected is not None and len(selected):
            trace["selectedpoints"] = np.flatnonzero(np.isin(rows, selected)).tolist()
        traces.append(trace)
    low, high = points.min(0), points.max(0)
    room = 0.05 * (high - low) + 1e-3
    x, y = (
        {"visible": False, "range": [float(a), float(b)]}
        for a, b in zip(low - room, high + room, strict=True)
    )
    layout = {
        "xaxis": x,
        "yaxis": y,
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "legend": {
            "orientation": "h",
            "y": 0,
            "yanchor": "top",
            "itemclick": False,
            "itemdoubleclick": False,
        },
        "dragmode": "lasso" if lasso else "pan",
    }
    return _Described(traces, layout)


def contingency_table(result: Result) -> pd.DataFrame:
    """Classes down and clusters across, ordered so that the pairs lie on the diagonal."""
    counts = contingency(groups.codes_of(result.data), result.clusters)
    table = pd.DataFrame(counts, list(result.data.classes or ["Series"]), map(str, range(result.k)))
    order = np.argsort([group.code for group in result.groups])
    return table.iloc[:, order].rename_axis("Class" if result.data.classes else None)


def flow(left: Result, right: Result) -> go.Figure:
    """How the series of one run's clusters divide among another's."""
    counts = contingency(left.clusters, right.clusters)
    sources, targets = np.nonzero(counts)
    nodes = [*left.groups, *right.groups]
    sankey = {
        "type": "sankey",
        "node": {
            "label": [group.name for group in nodes],
            "color": [group.colour for group in nodes],
            "pad": max(2, 100 // len(nodes)),
            "line": {"width": 0},
        },
        "link": {
            "source": sources.tolist(),
            "target": (targets + left.k).tolist(),
            "value": counts[sources, targets].tolist(),
            "color": [translucent(nodes[source].colour, 0.35) for source in sources],
        },
        "valueformat": "d",
        "valuesuffix": " series",
        "textfont": {"shadow": "none"},
    }
    layout = {"margin": {"l": 4, "r": 4, "t": 8, "b": 8}}
    return _Described([sankey], layout)
