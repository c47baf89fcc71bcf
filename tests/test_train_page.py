"""What the Train page offers, and what a run keeps of it."""

import pytest
from test_pages import no_workers, opened  # noqa: F401 (an automatic fixture)

from gwdc_core.runs.run import Request


def shown(app):
    widgets = [*app.number_input, *app.selectbox, *app.toggle, *app.button_group]
    return {widget.key.removeprefix("control-") for widget in widgets}


@pytest.mark.slow
def test_only_settings_with_an_effect_are_shown():
    app = opened("Train")
    assert {"word_view", "effort"} <= shown(app) and not {"steps", "device"} & shown(app)
    app.button("similarity-values").click().run()
    assert app.query_params["similarity"] in ("values", ["values"])
    assert not {"word_view", "effort"} & shown(app)
    captions = [caption.value for caption in opened("Train", method="dc", image_size=96).caption]
    assert any("96 pixels, averaged down to 48" in text for text in captions)


@pytest.mark.slow
def test_steps_do_not_carry_over_to_another_method():
    app = opened("Train", method="dc", steps=7)
    assert app.number_input("control-steps").value == 7
    app.selectbox("control-method").set_value("detsec").run()
    assert app.number_input("control-steps").value is None


def test_a_run_keeps_no_setting_that_had_no_effect(small):
    given = {"steps": 7, "image": "rp", "rp_rate": 0.5, "mtf_bins": 3}
    assert Request.of("fusion", given, small) == Request.of("fusion", {}, small)
    kept = Request.of("dc", given, small).settings
    assert [kept[name] for name in given] == [7, "rp", 0.5, 8]
