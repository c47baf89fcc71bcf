"""A table of counts whose cells can be clicked."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from gwdc_ui.colours import BLUE, translucent
from gwdc_ui.live import Board, Event, mount
from gwdc_ui.text import short

_MOST_ROWS = 200


def show_counts(key: str, table: pd.DataFrame, on_click: Callable[[int, int], None]) -> None:
    """Cells are shaded by their counts. `on_click` gets a cell's row and column, as positions."""
    counts = table.to_numpy()[:_MOST_ROWS]
    opacity = 0.05 + 0.55 * counts / counts.max()

    def receive(event: Event) -> None:
        row, column = event.get("cell", (-1, -1))
        if 0 <= row < len(counts) and 0 <= column < counts.shape[1]:
            on_click(row, column)

    shown = {
        "axes": [table.index.name or "", table.columns.name],
        "rows": [short(name, 60) for name in table.index[:_MOST_ROWS]],
        "columns": table.columns.tolist(),
        "cells": [
            (i, j, f"{counts[i, j]:,}", translucent(BLUE, opacity[i, j]))
            for i, j in np.argwhere(counts).tolist()
        ],
    }
    mount(key, Board([]), receive, counts=shown)
    if len(table) > _MOST_ROWS:
        st.caption(f"These are the first {_MOST_ROWS} of {len(table):,} rows.")
