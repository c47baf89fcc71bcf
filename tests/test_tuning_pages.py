"""The live map, its two buttons, and what tuning changes elsewhere in the app."""

import json
import threading
from concurrent.futures import Future
from dataclasses import replace

import pytest
from helpers import wait_for
from sklearn.metrics import normalized_mutual_info_score
from starlette.requests import Request
from test_pages import InProcessTrials, no_workers, opened  # noqa: F401

from gwdc_core import GWFusion
from gwdc_core.analysis.tuning import search
from gwdc_core.analysis.tuning.trial import Sample
from gwdc_core.imaging.options import KINDS
from gwdc_core.runs.store import LOCAL
from gwdc_ui.server import cache, services, sketches
from gwdc_ui.shell import script_of

QUICK = {"image_size": 8, "effort": "fast"}


@pytest.fixture(autouse=True)
def no_study_left():
    yield
    InProcessTrials().stop(LOCAL)


def figures_of(app):
    boards = [json.loads(element.proto.json)["board"] for element in app.get("bidi_component")]
    (board,) = (board for board in boards if "trial" in board.get("look", ""))
    return {name: (value, remark) for name, value, remark in board["figures"]}


def press(app, label):
    next(button for button in app.button if label in button.label).click().run()
    wait_for(lambda: not ((study := services.trials().study(LOCAL)) and study.active))
    return " ".join(text.value for text in (*app.run().markdown, *app.caption, *app.error))


def test_each_kind_has_the_score_of_its_real_run_and_a_change_shows_the_last_score(small):
    app = opened("Images", small, mtf_bins=3, **QUICK)
    shown, scores = Sample.for_map(small, QUICK).shown, {}
    for name, kind in KINDS.items():
        model = GWFusion(similarity="images", n_clusters=4, image=name, mtf_bins=3, **QUICK)
        clusters = model.fit(small.series).labels_[shown]
        scores[name] = f"{normalized_mutual_info_score(small.labels[shown], clusters):.2f}"
        assert figures_of(app)[kind.title][0] == scores[name]
    app.selectbox("control-image").select("mtf").run()
    value, remark = figures_of(app)["Match with the classes (NMI)"]
    assert value == scores["mtf"] != scores["gadf"] and remark.startswith(f"Was {scores['gadf']}")


def test_with_k_left_open_a_score_names_its_k_if_that_is_not_the_maps(small):
    app = opened("Images", replace(small, labels=None), **QUICK)
    fitted = small.series[Sample.for_map(small, QUICK).rows]
    ks = {n: GWFusion(similarity="images", image=n, **QUICK).fit(fitted).n_clusters_ for n in KINDS}
    assert len(set(ks.values())) > 1
    for name in ("grayscale", "rp", "mtf"):
        expected = "" if ks[name] == ks["gadf"] else f"at k = {ks[name]}"
        assert figures_of(app)[KINDS[name].title][1] == expected


def test_without_labels_the_score_is_clarity_and_nothing_is_marked(small):
    app = opened("Wavelet", replace(small, labels=None), **QUICK)
    app.selectbox("control-image").select("rp").run()
    assert figures_of(app)["Clarity of the clusters"][0].endswith("%")
    assert not app.session_state["values"]["tuned_on_labels"]


@pytest.mark.parametrize(
    ("first", "then"), [("fusion", "fusion"), ("kmeans", "fusion"), ("dc", "dc")]
)
def test_after_tuning_train_starts_on_a_method_that_uses_the_images(small, first, then):
    app = opened("Wavelet", small, method=first, **QUICK)
    sidebar = lambda: " ".join(caption.value for caption in app.sidebar.caption)  # noqa: E731
    assert ("GADF" in sidebar()) == (first == "dc")
    app.selectbox("control-wavelet").select("db2").run()
    method = app.switch_page(script_of("Train")).run().selectbox("control-method")
    assert method.value == then and "db2" in sidebar()
    assert app.session_state["values"]["similarity"] == ("auto" if then == "dc" else "images")
    method.select("kmeans").run()
    assert app.selectbox("control-method").value == "kmeans" and "db2" not in sidebar()


def test_a_kind_picked_with_labels_stays_marked_and_is_judged_on_held_back_series(small):
    app = opened("Wavelet", small, **QUICK)
    app.selectbox("control-image").select("rp").run()
    press(app, "Paper's values")
    assert "on 14 series that the map never shows" in press(app, "Did my tuning matter")
    app.selectbox("control-wavelet").select("db2").run()
    assert not any("paired seeds" in caption.value for caption in app.caption)


def test_found_settings_are_applied_on_request_and_marked(small, monkeypatch):
    monkeypatch.setattr(search, "MAX_TRIED", 4)
    monkeypatch.setattr(search, "_FINAL_SEEDS", 0)
    app = opened("Images", small, image="mtf", mtf_bins=32, **QUICK)
    assert "was the best of 4 tried" in press(app, "Find good settings")
    assert app.session_state["values"]["image"] == "mtf"
    app.toggle("control-score_labels").set_value(False).run()
    press(app, "Use these settings")
    values = app.session_state["values"]
    assert values["image"] != "mtf" and values["tuned_on_labels"]


def test_a_study_can_be_stopped_and_is_no_other_owners():
    trials, ended = InProcessTrials(), threading.Event()

    def endless(fit, report):
        try:
            while not ended.wait(0.01):
                report("Going", 0.5)
        finally:
            ended.set()

    trials.start(LOCAL, None, endless)
    wait_for(lambda: trials.study(LOCAL).done == 0.5)
    assert trials.study("another") is None
    trials.stop(LOCAL)
    assert ended.wait(10) and trials.study(LOCAL) is None


def test_a_sketch_is_the_pages_own_picture_and_changes_no_setting(small):
    def board_of(app):
        return json.loads(app.get("bidi_component")[0].proto.json)["board"]

    def fetch(url, query):
        path = {"token": url.removeprefix("sketch/")}
        scope = {"type": "http", "path_params": path, "query_string": query.encode()}
        return sketches.ROUTE.endpoint(Request(scope))

    app, wanted = opened("Wavelet", small, **QUICK), opened("Wavelet", small, low_gain=2, **QUICK)
    url = board_of(app)["sketches"]
    rows = json.loads(fetch(url, "low_gain=1e9&image_size=512").body)
    assert rows == board_of(wanted)["rows"] != board_of(app)["rows"]
    assert app.session_state["values"]["low_gain"] == 0.75
    assert fetch(url, "low_gain=much").status_code == 400
    assert fetch("sketch/unknown", "").status_code == 404


def test_a_fit_reaches_its_page_though_the_cache_has_dropped_it(small, monkeypatch):
    asked = []

    def later(self, task):
        asked.append((Future(), at_once(self, task)))
        return asked[-1][0]

    at_once = InProcessTrials.ask
    monkeypatch.setattr(InProcessTrials, "ask", later)
    app = opened("Wavelet", small, low_gain=0.31, **QUICK)
    ((answer, done),) = asked
    answer.set_result(done.result())
    for filler in range(3):
        cache.keep(filler, None, cache.MAX_BYTES)
    assert float(figures_of(app.run())["Match with the classes (NMI)"][0]) > 0 and len(asked) == 1
