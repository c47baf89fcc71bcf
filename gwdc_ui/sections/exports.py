"""Taking a result away."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from gwdc_core.runs.export import assignments, command_line, python_snippet, to_csv
from gwdc_ui.report import html_report
from gwdc_ui.result import Result
from gwdc_ui.sections import selection
from gwdc_ui.text import file_name


def menu(result: Result, points: np.ndarray, projection: str) -> None:
    """Downloads, each made only when asked for, and the code that repeats the run."""
    rows, axis = selection.selected(result), projection.lower()
    columns = assignments(result.data, result.clusters)
    columns |= {f"{axis}_x": points[:, 0], f"{axis}_y": points[:, 1]}

    def embedding() -> str:
        values = result.run.model.embedding_.T
        return to_csv(
            {"id": result.data.ids} | {f"z{i}": column for i, column in enumerate(values)}
        )

    def download(label: str, make: Callable[[], str], ending: str, enabled: bool = True) -> None:
        mime = "text/html" if ending.endswith("html") else "text/csv"
        name = file_name(result.data.name, ending)
        st.download_button(label, make, name, mime, on_click="ignore", disabled=not enabled)

    with st.popover("Export", icon=":material/download:"), st.container(width=560):
        with st.container(horizontal=True):
            download("Assignments", lambda: to_csv(columns), "-clusters.csv")
            chosen = {name: values[rows] for name, values in columns.items()}
            download("Selection", lambda: to_csv(chosen), "-selection.csv", bool(len(rows)))
            download("Embedding", embedding, "-embedding.csv")
            download("HTML report", lambda: html_report(result, points, projection), "-report.html")
        st.caption("To save a figure, point at it and use its camera or its Save PNG button.")
        if result.run.summary.stopped:
            st.warning("This run was stopped early. The code trains to the end, so it may differ.")
        st.code(python_snippet(result.run, result.k), "python")
        st.code(command_line(result.run, result.k), "bash", wrap_lines=True)
