"""Pages that need a run, when there is none or a link asks for one that this visitor lacks."""

import streamlit as st

from gwdc_core.runs.run import Request, Summary
from gwdc_ui import address, job_status, state
from gwdc_ui.sections.training_setup import offer_first_run
from gwdc_ui.text import plain
from gwdc_ui.widgets import action, toolbar


def _repeat(request: Request) -> None:
    k = state.get("k")
    job_status.submit(request)
    state.lack_run(request)
    state.put("k", k)


def _still_lacking(runs: dict[str, Summary]) -> Request | None:
    """The run that the link asked for, unless one of these is made alike: that is then chosen."""
    if request := state.lacking_run():
        for key, run in runs.items():
            if address.recipe(run) == address.recipe(request) and not run.stopped:
                state.choose_run(key, state.get("k"))
                return None
    return request


def runs_to_show() -> dict[str, Summary]:
    """The runs on this data. There are none to show while a link asks for another."""
    runs = state.runs_on_data()
    return {} if _still_lacking(runs) else runs


def offer() -> None:
    """A button that makes the link's run, or else a first one."""
    if not (request := state.lacking_run()):
        offer_first_run()
        return
    with st.container(border=True):
        if job_status.current():
            st.markdown(f"The map appears when **{request.title}** is done.")
            return
        st.markdown(
            f"This link shows a run of **{request.title}** on **{plain(state.data().name)}** "
            "that is not among yours. It can be made again, with the same settings and seed."
        )
        with toolbar():
            st.button("Make the run", type="primary", on_click=action(_repeat), args=[request])
            st.button("Not now", on_click=state.choose_run, args=[None])
