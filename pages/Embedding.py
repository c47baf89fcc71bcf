"""Which series were grouped, and where do clusters and classes disagree?"""

import streamlit as st

from gwdc_ui import state
from gwdc_ui.sections import training_setup
from gwdc_ui.shell import page
from gwdc_ui.widgets import plain_errors, toolbar

with page("Embedding"):
    if runs := state.runs_on_data():
        from gwdc_ui.sections import cluster_map, details, exports

        with toolbar():
            result = cluster_map.choose_result(runs)
            cluster_map.settings()
            export_place = st.container(width="content")
        cluster_map.scores(result)
        points, projection = cluster_map.maps(result)
        tabs = st.tabs(list(details.TABS), key="details", on_change="rerun")
        for tab, section in zip(tabs, details.TABS.values(), strict=True):
            if tab.open:
                with tab, plain_errors():
                    section(result)
        with export_place:
            exports.menu(result, points, projection)
    else:
        training_setup.offer_first_run()
