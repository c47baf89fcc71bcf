"""Under the live map: "Did my tuning matter?" and "Find good settings"."""

import re
from dataclasses import dataclass
from functools import partial

import streamlit as st

from gwdc_core.analysis.tuning.judge import Judgement, judge
from gwdc_core.analysis.tuning.search import Found, find_settings
from gwdc_core.analysis.tuning.trial import Values, effective
from gwdc_core.imaging.options import KINDS, PICTURE_DEFAULTS
from gwdc_ui import state
from gwdc_ui.server import services
from gwdc_ui.server.access import owner
from gwdc_ui.server.trials import Study
from gwdc_ui.text import plain
from gwdc_ui.widgets import action, control

_POLL_SECONDS = 0.5
_OUTCOME = re.compile("(better|worse|within the noise)", re.IGNORECASE)


@dataclass(frozen=True)
class _Question:
    """What a study was asked about."""

    data: str
    values: Values
    searching: bool


def trial_settings() -> Values:
    """Those of a run with the images similarity, and those of the other image kinds."""
    pictures = {name: state.get(name) for name in PICTURE_DEFAULTS}
    return state.request("fusion", similarity="images").settings | pictures


def _question(searching: bool) -> _Question:
    return _Question(state.data().full_digest, trial_settings(), searching)


def _start(searching: bool) -> None:
    question = _question(searching)
    work = partial(
        find_settings if searching else judge,
        state.data(),
        question.values,
        picked_with_labels=state.get("tuned_on_labels"),
        with_labels=state.scoring_with_labels(),
    )
    services.trials().start(owner(), question, work)


@st.fragment(run_every=_POLL_SECONDS)
def _progress(study: Study) -> None:
    if not study.active:
        st.rerun()
    st.progress(study.done, study.stage)
    st.button("Stop", icon=":material/stop:", on_click=lambda: services.trials().stop(owner()))


def _verdict(judgement: Judgement, before: str = "") -> None:
    sentence = _OUTCOME.sub(r"**\1**", judgement.sentence())
    st.markdown(f":small[{before}{sentence}]")
    st.caption(judgement.basis())


def _use(found: Found) -> None:
    for name, value in found.settings.items():
        state.put(name, value)
    if found.judgement.with_labels:
        state.put("tuned_on_labels", True)


def _found(found: Found, started_from: Values) -> None:
    best = found.settings
    if best.items() <= started_from.items():
        before = f"Your settings were the best of {found.tried} tried. "
    else:
        before = f"**{KINDS[best['image']].title}** was the best of {found.tried} tried. "
    if not best.items() <= state.values().items():
        changes = [
            f"{state.SETTINGS[name].label}: {best[name]}"
            for name in PICTURE_DEFAULTS
            if best[name] != state.get(name)
        ]
        look = {"type": "primary", "width": "stretch", "help": "  \n".join(changes)}
        st.button("Use these settings", on_click=_use, args=[found], **look)  # type: ignore[arg-type]
    _verdict(found.judgement, before)


def _outcome(study: Study) -> None:
    asked, now = study.about, _question(study.about.searching)
    if not asked.searching and effective(asked.values) != effective(now.values):
        return
    if study.error:
        st.error(plain(study.error), icon=":material/error:")
    elif asked.searching:
        _found(study.result, asked.values)
    else:
        _verdict(study.result)


def studies() -> None:
    """The two buttons, or the progress. An answer stays until it no longer fits the settings."""
    study = services.trials().study(owner())
    if study and study.about.data != _question(False).data:
        study = None
    if study and study.active:
        _progress(study)
        return
    with st.container(horizontal=True, gap="xxsmall"):
        st.button(
            ":small[Did my tuning matter?]",
            help="Compares these settings with the defaults and with no enhancement.",
            on_click=action(_start),
            args=[False],
            width="stretch",
        )
        st.button(
            ":small[Find good settings]",
            help="Searches the image kinds and the thresholds for up to 30 seconds.",
            on_click=action(_start),
            args=[True],
            width="stretch",
        )
    if study:
        with st.container(gap="xsmall"):
            _outcome(study)
    if state.data().labels is not None:
        control("score_labels")
