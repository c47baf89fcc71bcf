"""Watching a job learn, and replaying a finished run."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from gwdc_core.data import Dataset
from gwdc_core.runs.run import Frame, History, Run
from gwdc_ui import job_status, state
from gwdc_ui.colours import BLUE, GREEN, GREY, ORANGE, colour, scale_of
from gwdc_ui.figures.parts import Axis, Trace, axis, dots, figure, line, marked, rule
from gwdc_ui.figures.series import STEPS, by_step
from gwdc_ui.live import Board, Slider, live, panels, show
from gwdc_ui.sections import similarity
from gwdc_ui.text import plain

_HEIGHT = 215
_MAX_ABREAST = 4
_ABOUT = {"likeness": "Distance from a teacher: fixed features that say which series are alike."}
_REACH = np.array([3.0, 2.4])  # projections have a spread of 1; fixed axes keep the picture steady


def _curve(points: Any, tint: str, name: str = "") -> Trace:
    x, y = np.transpose(points)
    return line(100 * x, y, tint, 2, name) if len(x) > 1 else dots(100 * x, y, tint, name=name)


def _over_time(
    traces: list[Trace], title: str, y: Axis, now: float | None, caption: str = ""
) -> panels.Panel:
    x = axis("Training done", (0, 100), ticksuffix="%")
    marker = [] if now is None else [rule(100 * now)]
    return panels.chart(figure(traces, x, y, 145, shapes=marker), title, caption)


def _scatter(frame: Frame, data: Dataset) -> panels.Panel:
    from gwdc_core.analysis.clustering import paired_codes  # slow, and an idle page can skip it

    across, up = frame.points.clip(-_REACH, _REACH).T
    traces = []
    for c, code in enumerate(paired_codes(data, frame.clusters, frame.rows)):
        inside = frame.clusters == c
        points = dots(across[inside], up[inside], colour(code), 6, f"Cluster {c}")
        traces.append(marked(points, code))
    x, y = (axis(f"Axis {n}", (-1.03 * r, 1.03 * r)) for n, r in enumerate(_REACH, 1))
    sampled = f" of {len(frame.rows)} of the series" if len(frame.rows) < data.n_series else ""
    caption = f"PCA{sampled}, by cluster"
    return panels.chart(figure(traces, x, y, _HEIGHT, showlegend=False), "Embedding", caption)


def _example(example: np.ndarray | None, kind: str) -> list[panels.Panel]:
    if example is None:
        return []
    if example.ndim == 2:
        given = by_step(example[0], GREY, name="input")
        rebuilt = by_step(example[1], ORANGE, 2, "reconstruction")
        chart = figure([given, rebuilt], STEPS, axis("Value (scaled)"), _HEIGHT)
        return [panels.chart(chart, "One series, rebuilt from its code")]
    titled = zip(example, ("Input", "Reconstruction"), strict=True)
    return [panels.image(pixels, title, scale=scale_of(kind)) for pixels, title in titled]


def _rows(
    history: History, frame: Frame | None, data: Dataset, kind: str, now: float | None
) -> list[panels.Row]:
    charts = [
        _over_time(
            [_curve(points, BLUE)],
            f"{name.capitalize()} loss",
            axis("Loss"),
            now,
            _ABOUT.get(name, ""),
        )
        for name, points in history.losses.items()
    ]
    if history.frames and data.labels is not None:
        traces = [
            _curve([(f.fraction, f.scores[key]) for f in history.frames], tint, name)
            for key, name, tint in (("nmi", "NMI", GREEN), ("acc", "Accuracy", ORANGE))
        ]
        traces[1] = marked(traces[1], 1)
        title = "Scores (training never sees them)"
        charts.append(_over_time(traces, title, axis("Score", (0, 1.02)), now))
    rows = []
    if frame:
        shown = [_scatter(frame, data), *_example(frame.example, kind)]
        rows.append(panels.row(*shown, weights=(2, 1, 1) if len(shown) == 3 else [1] * len(shown)))
    abreast = max(2, len(charts)) if len(charts) <= _MAX_ABREAST else _MAX_ABREAST - 1
    return [*rows, panels.row(*charts, columns=abreast)]


@st.fragment(run_every=0.5)
def _watch() -> None:
    job_status.rerun_if_ended()
    if not (job := job_status.current()):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{job.request.title}**", width="content")
        job_status.progress_bar(job)
        job_status.stop_button([job], "stop")
    history, request, given = job.history, job.request, job.data
    if not given or given.full_digest != state.data().full_digest:  # other labels since its start
        from gwdc_core.runs.relabel import rescored  # slow to import

        history = rescored(history, state.data().labels)
    frame = history.frames[-1] if history.frames else None
    kind = request.settings.get("image", "")
    show("watch", *_rows(history, frame, state.data(), kind, None))


def _replayer(run: Run) -> tuple[Callable[[], list[Slider]], Callable[..., Board]]:
    frames, summary = run.history.frames, run.summary

    def draw(values: dict[str, Any]) -> Board:
        frame = frames[values["frame"] - 1] if frames else None
        figures = [("Stage", frame.stage, "")] if frame else []
        if frame and frame.scores["nmi"] is not None:
            figures.append(("NMI", f"{frame.scores['nmi']:.3f}", ""))
        kind, now = summary.settings.get("image", ""), frame.fraction if frame else None
        return Board(_rows(run.history, frame, run.data, kind, now), figures)

    sliders = [Slider("frame", "Replay", 1, len(frames), 1, len(frames))] if frames else []
    return lambda: sliders, draw


def watch_or_replay() -> None:
    """The job on the current data while there is one, and otherwise its latest run."""
    if job_status.current():
        _watch()
        return
    runs = state.runs_on_data()
    if not (run_id := state.run_id(runs)):
        st.info(
            "Press **Start**, and the clusters appear here. A method that trains a network shows "
            "how it learns. You can leave the page meanwhile, or stop early and keep the result.",
            icon=":material/lightbulb:",
        )
        return
    run = state.open_run(run_id)
    summary = run.summary
    mark, what = ":green[:material/check_circle:]", f"finished in {summary.seconds:.1f} s"
    if summary.stopped:
        mark, what = ":orange[:material/stop_circle:]", f"was stopped after {summary.seconds:.1f} s"
    elif summary.outside:
        what = "was brought in"
    scores = "" if summary.scores["nmi"] is None else ", NMI {nmi:.3f}, accuracy {acc:.3f}"
    if scores and summary.answered:
        scores += " (guided, on the series that were not named)"
    st.markdown(
        f"{mark} **{plain(summary.name)}** {what}: "
        f"{summary.n_clusters} clusters{scores.format(**summary.scores)}.",
    )
    similarity.verdict(run)
    if run.history.losses:
        live(f"replay-{run_id}", *_replayer(run), playable=True)
    else:
        from gwdc_ui.result import result_of  # slow to import, and an idle page can skip it
        from gwdc_ui.sections import comparison, details

        result = result_of(run_id)
        details.cluster_shapes(result)
        show("embedding", panels.row(comparison.embedding_chart(result), most=560))
