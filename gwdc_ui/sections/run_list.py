"""The list of saved runs: queueing more, opening, renaming and deleting."""

from datetime import datetime
from typing import Any

import pandas as pd
import streamlit as st

from gwdc_core.imaging.options import KINDS, NO_ENHANCEMENT
from gwdc_core.methods.options import METHODS
from gwdc_core.runs.run import Summary
from gwdc_core.runs.store import MOST_NAME_LENGTH
from gwdc_ui import job_status, state
from gwdc_ui.shell import script_of
from gwdc_ui.text import plain
from gwdc_ui.widgets import action, toolbar

SCORES = {"nmi": "NMI", "ari": "ARI", "acc": "Accuracy"}
_SCORE_COLUMNS = {
    key: st.column_config.NumberColumn(label, format="%.3f") for key, label in SCORES.items()
}


def _when(run: Summary, form: str) -> str:
    return datetime.fromisoformat(run.created).astimezone().strftime(form)


def run_label(run: Summary) -> str:
    """A run's name and time, for a menu."""
    return f"{run.name} · {_when(run, '%H:%M:%S')}"


def _all_methods() -> None:
    job_status.submit(*map(state.request, METHODS))


def _all_images() -> None:
    current = {name: state.get(name) for name in NO_ENHANCEMENT}
    paper = {name: state.SETTINGS[name].default for name in NO_ENHANCEMENT}
    gains = (paper if current == NO_ENHANCEMENT else current, NO_ENHANCEMENT)
    job_status.submit(*(state.request("dc", image=kind, **g) for kind in KINDS for g in gains))


def queue_buttons() -> None:
    """One click for a whole comparison, with the current data and settings."""
    with toolbar():
        icon = ":material/playlist_play:"
        st.button("Run all methods", type="primary", icon=icon, on_click=action(_all_methods))
        label = "Run DC on all four images, with and without enhancement"
        st.button(label, icon=icon, on_click=action(_all_images))


def differing(runs: list[Summary]) -> list[str]:
    """The settings on which the runs that have them disagree."""
    return [
        name
        for name in state.SETTINGS
        if name != "n_clusters" and len({r.settings[name] for r in runs if name in r.settings}) > 1
    ]


def _cell(run: Summary, name: str) -> str:
    value = run.settings.get(name, "")
    return "auto" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def _table(runs: list[Summary], with_data: bool) -> pd.DataFrame:
    names = differing(runs)
    rows: list[dict[str, Any]] = [
        {"Run": run.name}
        | ({"Data": run.data_name} if with_data else {})
        | {key: value for key, value in run.scores.items() if value is not None}
        | {"k": run.n_clusters, "Seconds": round(run.seconds, 1)}
        | {state.SETTINGS[name].label: _cell(run, name) for name in names}
        | {"When": _when(run, "%d %b %H:%M")}
        | {
            "Note": ", ".join(
                ["stopped"] * run.stopped + ["tuned with labels"] * run.tuned_on_labels
            )
        }
        for run in runs
    ]
    table = pd.DataFrame(rows)
    return table if table["Note"].any() else table.drop(columns="Note")


def _delete(keys: list[str]) -> None:
    for key in keys:
        state.store().delete(key)


def _manage(runs: dict[str, Summary], chosen: list[str]) -> None:
    one = chosen[0] if len(chosen) == 1 else None
    with toolbar():
        if st.button("Open", icon=":material/scatter_plot:", disabled=not one):
            state.choose_run(one)
            st.switch_page(script_of("Embedding"), query_params=state.query())
        with st.popover("Rename", disabled=not one):
            if one:
                key = f"name-{one}"
                rename = action(lambda: state.store().rename(one, st.session_state[key]))
                st.text_input("Name", runs[one].name, MOST_NAME_LENGTH, key, on_change=rename)
        with st.popover("Delete", disabled=not chosen):
            label = f"Delete {'this run' if one else f'these {len(chosen)} runs'} for good"
            st.button(label, type="primary", on_click=action(_delete), args=(chosen,))
        if not chosen:
            st.caption("Tick runs in the table to open, rename or delete them.")


def saved_runs() -> None:
    """Scores, times and the settings that differ; and files that cannot be read."""
    everything, faults = state.store().summaries()
    here = state.runs_on_data()
    others = len(everything) - len(here)
    with_data = bool(others) and st.toggle(f"Also show runs on other data ({others})", key="others")
    runs = everything if with_data else here
    if runs:
        # A new key when the list changes, so that a tick never slides onto another run
        picked = st.dataframe(
            _table(list(runs.values()), with_data),
            hide_index=True,
            column_config=_SCORE_COLUMNS,
            key=f"runs-{hash(tuple(runs))}",
            on_select="rerun",
            placeholder="",
        )
        _manage(runs, [list(runs)[row] for row in picked.selection.rows])
    else:
        st.info(f"There is no run on **{plain(state.data().name)}** yet. Queue some above.")
    for key, fault in faults.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"The saved run {plain(key)} cannot be opened. {fault}")
            st.button("Delete it", key=f"delete-{key}", on_click=action(_delete), args=([key],))
