"""Which series were grouped, and where do clusters and classes disagree?"""

import streamlit as st

from gwdc_ui.sections import linked_run
from gwdc_ui.shell import page
from gwdc_ui.widgets import toolbar

with page("Embedding"):
    if runs := linked_run.runs_to_show():
        from gwdc_ui.sections import cluster_map, details, exports, which_run

        with toolbar():
            result = which_run.choose_result(runs)
            cluster_map.settings()
            export_place = st.container(width="content")
        which_run.names_elsewhere(result, runs)
        cluster_map.headline(result)
        points, projection = cluster_map.maps(result)
        details.tabs(result)
        with export_place:
            exports.menu(result, (points, projection))
    else:
        linked_run.offer()
