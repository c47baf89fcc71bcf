"""Change a series by hand, and see its four images, its neighbours and its group follow."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import streamlit as st

from gwdc_core.analysis.groups import describe
from gwdc_core.errors import UserError
from gwdc_core.imaging.options import KINDS
from gwdc_ui import pictures, state
from gwdc_ui.colours import BLUE, GREY
from gwdc_ui.lessons import changes
from gwdc_ui.live import Board, Event, mount, panels, strokes
from gwdc_ui.sections import linked_run
from gwdc_ui.server.sketches import Sketcher
from gwdc_ui.text import short
from gwdc_ui.widgets import plain_errors, series_picker, toolbar

if TYPE_CHECKING:
    from gwdc_ui.lessons.placing import RunMap

_LEAST_SPAN = 3.5  # standard deviations from the pad's middle to its top
_POLL_MS = 1000
_LARGEST = np.finfo(float).max
_ABOUT = (
    "Each image is held against that of the grey series, before the sliders: 0% is the same "
    "picture, and 100% its negative. Which image ignores what?"
)


@dataclass(frozen=True, eq=False)
class Scene:
    """One channel of a series to play with. It needs no session, so that it can follow a drag."""

    series: np.ndarray  # (channels, length)
    channel: int
    name: str
    run_map: "RunMap | None"

    def accepted(self, sent: Mapping[str, Any]) -> dict[str, float]:
        """The values that belong to a slider or to the pad, each within its range."""
        known = (*changes.SLIDERS, *changes.handles(self.series.shape[1]))
        return {s.name: s.within(sent[s.name]) for s in known if s.name in sent}

    def rows(self, values: Mapping[str, float]) -> list[panels.Row]:
        """The pad, the four images and, with a run, what it makes of the series."""
        level, unit = changes.units_of(self.series[self.channel])
        before = changes.drawn_over(self.series[self.channel] / unit - level / unit, values)
        after = changes.changed(before, changes.NEUTRAL | dict(values))
        pair = np.stack((self.series, self.series))
        with np.errstate(over="ignore"):
            pair[:, self.channel] = level + unit * np.stack((before, after))
        pair = pair.clip(-_LARGEST, _LARGEST)
        rows = [panels.row(self._pad(before, after)), self._images(pair)]
        return [*rows, self.run_map.row(pair[1], self.channel)] if self.run_map else rows

    def _pad(self, before: np.ndarray, after: np.ndarray) -> panels.Panel:
        span = float(max(_LEAST_SPAN, np.abs(before).max(), np.abs(after).max()))
        drawn = [strokes.curve(before, span, GREY, 1.5), strokes.curve(after, span, BLUE, 2.2)]
        alt = (
            f"A drawing pad. The series starts at {after[0]:.1f} and ends at {after[-1]:.1f}, and "
            f"lies between {after.min():.1f} and {after.max():.1f} standard deviations."
        )
        shown = strokes.panel(drawn, f"Draw over series {self.name}", "", 130, alt)
        return strokes.pad(shown, [h.name for h in changes.handles(len(before))], before, span)

    def _images(self, pair: np.ndarray) -> panels.Row:
        scaled, shown = [one[self.channel] for one in pictures.scaled_alike(pair)], []
        for kind, about in KINDS.items():
            before, after = pictures.images(scaled, state.values(), kind)
            percent = round(100 * changes.difference(before, after))
            alt = f"Your series as a picture. {about.meaning}"
            shown.append(pictures.panel(after, kind, caption=f"{percent}% changed", alt=alt))
        return panels.row(*shown)


def _memory() -> dict[str, Any]:
    """The sliders stay as they are for another series, but a drawing belongs to one."""
    memory = st.session_state.setdefault("memory-playground", {"values": {}})
    about = state.data().digest, state.row(), state.channel()
    if memory.setdefault("about", about) != about:
        kept = {name: v for name, v in memory["values"].items() if name in changes.NEUTRAL}
        memory.update(about=about, values=kept)
    return memory


def _scene(run_id: str | None) -> Scene:
    data, row = state.data(), state.row()
    scene = Scene(data.series[row], state.channel(), short(describe(data, row), 40), None)
    if run_id is None:
        return scene
    from gwdc_ui.lessons.placing import RunMap  # imports scikit-learn
    from gwdc_ui.result import result_of, run_now

    try:
        result = result_of(run_id, state.get("k") or run_now(run_id).grouping().k)
        result.model.locate([scene.series], result.clusters)  # not every run takes new series
    except UserError as error:
        st.text(f"The run cannot place this series. {error}")
        return scene
    return replace(scene, run_map=RunMap.of(result))


@st.fragment
def _board(run_id: str | None, sketcher: Sketcher) -> None:
    memory, scene = _memory(), _scene(run_id)
    settings, data = state.values(), state.data()

    def sketch(moved: dict[str, float]) -> list[panels.Row]:
        with state.standing_in(settings, data):
            return scene.rows(memory["values"] | scene.accepted(moved))

    def receive(event: Event) -> None:
        memory["answers"] = event.get("id")
        memory["values"] |= scene.accepted(event.get("values", {}))

    sketcher.draw = sketch  # its address stays, so that a drag goes on while this part is run again
    values = changes.NEUTRAL | memory["values"]
    with plain_errors():
        mount(
            "playground",
            Board(scene.rows(values)),
            receive,
            sliders=[asdict(replace(s, value=values[s.name])) for s in changes.SLIDERS],
            answers=memory.get("answers"),
            sketches=sketcher.url,
            poll=_POLL_MS if scene.run_map and scene.run_map.waiting else 0,
            look="playground",
        )


def show() -> None:
    """The board, the choice of a series, and a way to a run if there is none."""
    runs = linked_run.runs_to_show()
    _board(state.run_id(runs), Sketcher(lambda moved: None))
    with toolbar():
        series_picker()
        st.button("Reset", icon=":material/undo:", on_click=lambda: _memory()["values"].clear())
        st.caption(_ABOUT)
    if not runs:
        linked_run.offer()
