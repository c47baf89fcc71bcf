"""What did it find, and can I trust it?"""

import streamlit as st

from gwdc_ui import job_status, state
from gwdc_ui.sections import linked_run
from gwdc_ui.shell import page
from gwdc_ui.widgets import toolbar

with page("Groups"):
    if runs := linked_run.runs_to_show():
        from gwdc_ui.sections import details, exports, group_cards, group_details, guide, which_run

        with toolbar():
            result = which_run.choose_result(runs)
            channel = group_cards.choose_channel(result)
            with st.container(
                horizontal=True, horizontal_alignment="right", vertical_alignment="center"
            ):
                if not guide.is_open():  # or it would seem to export the guided groups
                    exports.menu(result)
                guide.switch()
        if (job := job_status.current()) and not state.chosen_run():
            st.info(f"**{job.request.title}** is running. Its groups appear here when it is done.")
        if guide.is_open():
            guide.guide_the_groups(result, channel)
        else:
            group_cards.verdict(result)
            guide.say_if_guided(result)
            which_run.names_elsewhere(result, runs)
            fill_in_stability = group_cards.cards(result, channel)
            details.tabs(result, group_details.tabs_for(result))
            fill_in_stability()
    else:
        linked_run.offer()
