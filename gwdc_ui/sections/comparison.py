"""Two runs side by side, and the published scores on the same data."""

import streamlit as st

from gwdc_core.benchmark.published import scores_for
from gwdc_core.runs.run import Summary
from gwdc_core.series import resolve_scaling
from gwdc_ui import state
from gwdc_ui.live import panels, show
from gwdc_ui.live.flow import flow
from gwdc_ui.sections.run_list import SCORE_COLUMNS, run_label

_HEIGHT = 300
_MOST_POINTS = 3000


def side_by_side(runs: dict[str, Summary]) -> None:
    """Each run's embedding, and between them the flow of series from cluster to cluster."""
    if len(runs) < 2:
        return
    from gwdc_core.metrics import contingency, score  # slow to import, and not always needed
    from gwdc_ui.result import result_of

    st.subheader("Side by side", anchor=False)
    left, middle, right = st.columns(3)
    results = []
    for place, (column, label) in enumerate(((left, "First run"), (right, "Second run"))):
        with column:
            key = st.selectbox(label, runs, place, lambda key: run_label(runs[key]))
            result = result_of(key)
            share = min(1.0, _MOST_POINTS / result.data.n_series)
            layers = [
                panels.dots(result.pca[g.sample(1 + int(share * len(g.rows)))], g.colour)
                for g in result.groups
            ]
            nmi = "" if result.scores["nmi"] is None else f". NMI {result.scores['nmi']:.3f}"
            caption = f"PCA of {'the embedding' if share == 1 else 'a sample'}, by cluster{nmi}"
            show(f"side-{place}", panels.row(panels.plot(layers, "", caption, _HEIGHT, axes="")))
            results.append(result)
    first, second = results
    middle.metric(
        "Agreement between them (ARI)", f"{score(first.clusters, second.clusters)['ari']:.3f}"
    )
    counts = contingency(first.clusters, second.clusters)
    with middle:
        show("flow", panels.row(flow(counts, first.groups, second.groups, _HEIGHT)))


def published() -> None:
    """Other methods' scores, if the current data is a whole archive set."""
    data = state.data()
    table = scores_for(data)
    if table.empty:
        return
    st.subheader("Published scores", anchor=False)
    config = SCORE_COLUMNS | {"method": "Method"}
    st.dataframe(table, hide_index=True, column_config=config, placeholder="", width=560)
    differs = resolve_scaling(state.get("scaling"), data.n_channels) != "series"
    st.caption(
        f"These were obtained with train and test merged, each series standardised, and "
        f"k = {len(data.classes or ())}. Compare them with runs that have the same."
        + " **The current scaling is different.**"
        * differs
    )
