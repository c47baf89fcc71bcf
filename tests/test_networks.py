"""What is particular to DeTSEC and DC."""

import numpy as np
import pytest
import torch
from sklearn.linear_model import Ridge

from gwdc_core import DC, DeTSEC
from gwdc_core.data.generated import gestures
from gwdc_core.methods import dc, detsec, training
from gwdc_core.methods.autoencoder import Autoencoder
from gwdc_core.methods.detsec import Network, both_ways
from gwdc_core.methods.graph.cuts import unit_rows
from gwdc_core.methods.graph.neighbours import nearest
from gwdc_core.methods.gru import PairedGRU
from gwdc_core.methods.progress import Reporter
from gwdc_core.methods.teacher import Projection, at_width
from gwdc_core.methods.views.describe import OF_IMAGES
from gwdc_core.series import as_series, own_order


def test_the_paired_gru_and_its_gradient_are_those_of_torch():
    torch.manual_seed(0)
    ours, x = PairedGRU(3, 5).double(), torch.randn(7, 2, 4, 3, dtype=torch.double)
    torch.nn.init.normal_(ours.hidden.bias)
    weights = torch.randn(7, 2, 4, 5, dtype=torch.double)
    (ours(x, 7) * weights).sum().backward()
    for half in range(2):
        theirs = torch.nn.GRU(3, 5).double()
        pairs = [
            (theirs.weight_ih_l0, ours.input.weight),
            (theirs.weight_hh_l0, ours.hidden.weight),
            (theirs.bias_ih_l0, ours.input.bias),
            (theirs.bias_hh_l0, ours.hidden.bias),
        ]
        for target, source in pairs:
            target.data = source.data[half].T.reshape(target.shape).clone()
        states, _ = theirs(x[:, half])
        torch.testing.assert_close(ours(x, 7)[:, half], states)
        (states * weights[:, half]).sum().backward()
        for target, source in pairs:
            torch.testing.assert_close(source.grad[half].T.reshape(target.shape), target.grad)


def test_padding_changes_no_embedding():
    torch.manual_seed(0)
    network, padded = Network(2, 6), 100 * torch.randn(2, 30, 2)
    padded[0, :8] /= 100
    alone, _ = network.encode(*both_ways(padded[:1, :8], torch.tensor([8])))
    batched, attention = network.encode(*both_ways(padded, torch.tensor([8, 30])))
    torch.testing.assert_close(batched[0], alone[0])
    assert attention[8:, :, 0].abs().max() == 0


def test_the_reverse_stays_within_each_length():
    x, _ = both_ways(torch.tensor([[1.0, 2, 0], [4, 5, 6]])[..., None], torch.tensor([2, 3]))
    assert x[:2, 1, 0, 0].tolist() == [2, 1]
    assert x[:, 1, 1, 0].tolist() == [6, 5, 4]


def test_both_decoders_learn():
    seen = []
    model = DeTSEC(n_clusters=3, steps=100, refine_steps=0, hidden_size=24)
    model.fit(gestures(n=32, length=16).series, callback=seen.append)
    for name in ("forward reconstruction", "backward reconstruction"):
        curve = [progress.losses[name] for progress in seen if progress.losses]
        assert np.mean(curve[-5:]) < 0.5 * np.mean(curve[:5])


def test_the_training_loop_takes_the_steps_of_torchs_adam():
    torch.manual_seed(0)
    ours, theirs = (torch.nn.Conv2d(2, 3, 3) for _ in range(2))
    theirs.load_state_dict(ours.state_dict())
    ours.to(memory_format=torch.channels_last)
    x, optimiser = torch.randn(4, 2, 5, 5), torch.optim.Adam(theirs.parameters(), 0.01)
    for _ in range(5):
        optimiser.zero_grad()
        theirs(x).square().mean().backward()
        optimiser.step()
    stage = training.Stage("Test", 5, 4, 0.01, anneal=False)
    losses = lambda step, rows: {"loss": ours(x).square().mean()}  # noqa: E731
    training.train(stage, ours, iter(range(5)), losses, Reporter(None, np.arange(5)), None)
    torch.testing.assert_close(ours.weight, theirs.weight)


def test_soft_assignments_and_target_follow_decs_formulas():
    q = dc.soft_assignments(torch.tensor([[0.0], [2.0]]), torch.tensor([[0.0], [1.0]]))
    torch.testing.assert_close(q, torch.tensor([[2 / 3, 1 / 3], [2 / 7, 5 / 7]]))
    weights = np.array([4 / 9 / (2 / 3 + 2 / 7), 1 / 9 / (1 / 3 + 5 / 7)])
    np.testing.assert_allclose(dc.sharpen(q)[0], weights / weights.sum(), rtol=1e-5)


def test_an_emptied_centre_is_reseeded():
    embedding, centres = torch.tensor([[0.0], [0.1], [5.0]]), torch.tensor([[0.0], [99.0]])
    assert dc._fresh_target(embedding, centres).argmax(1).tolist() == [0, 0, 1]


@pytest.mark.parametrize(("channels", "side"), [(1, 32), (3, 13), (2, 3)])
def test_the_shortcut_through_dcs_decoder_equals_its_layers_in_turn(channels, side):
    torch.manual_seed(0)
    network, images = Autoencoder(channels, side), torch.rand(4, channels, side, side)
    expected = network.decoder(network.encoder(images - 0.5))
    torch.testing.assert_close(network.decode(network.encode(images)), expected)


@pytest.mark.parametrize("width", [3, 12])
def test_a_lesson_keeps_its_cosines_at_any_width_that_holds_it(width):
    rng = np.random.default_rng(0)
    lesson = unit_rows(rng.normal(size=(9, 3)) @ rng.normal(size=(3, 7)))
    resized = at_width(lesson, width)
    assert resized.shape == (9, width)
    np.testing.assert_allclose(resized @ resized.T, lesson @ lesson.T, atol=1e-9)


def test_correcting_a_projection_is_ridge_regression_on_what_it_misses():
    torch.manual_seed(0)
    rng, projection = np.random.default_rng(0), Projection(6, 4)
    codes = rng.normal(1, 2, (30, 6)).astype(np.float32)
    lesson = unit_rows(codes @ rng.normal(size=(6, 4)))
    linear = lambda: torch.nn.Linear.forward(projection, torch.tensor(codes)).detach().numpy()  # noqa: E731
    before = linear()
    missing = lesson * np.linalg.norm(before, axis=1, keepdims=True) - before
    ridge = Ridge(0.01 * 30 * codes.var(0).mean(), fit_intercept=False).fit(codes, missing)
    projection.correct(codes, lesson)
    np.testing.assert_allclose(linear(), before + ridge.predict(codes), atol=1e-4)


def test_quick_dc_sees_nothing_but_the_images(small):
    blank = {"image": "rp", "rp_threshold": "value", "rp_epsilon": 5.0}  # every pair recurs
    model = DC(n_clusters=1, steps=4, refine_steps=2, image_size=16, **blank)
    model.fit(small.series)
    assert np.ptp(model.embedding_, axis=0).max() < 1e-5
    assert np.ptp(model._lesson(small.series, OF_IMAGES), axis=0).max() == 0


def test_the_paper_preset_of_dc_only_reconstructs_and_embeds_by_its_code(small):
    seen = []
    model = DC(n_clusters=4, preset="paper", steps=2, refine_steps=2, image_size=16)
    model.fit(small.series, callback=seen.append)
    assert {name for p in seen for name in p.losses} == {"reconstruction", "clustering"}
    assert model.embedding_.shape == (40, 8 * 2 * 2)


def test_the_paper_preset_of_detsec_has_no_teacher_and_sums_each_series_error():
    seen, series = [], gestures(n=16, length=16).series
    model = DeTSEC(n_clusters=3, preset="paper", steps=1, refine_steps=1, hidden_size=6)
    model.fit(series, callback=seen.append)
    assert "likeness" not in {name for p in seen for name in p.losses}
    assert model.embedding_.shape == (16, 6)
    # The values have a mean square of 1, and an untrained decoder gives about 0.
    values = np.mean([one.size for one in series])
    assert seen[0].losses["forward reconstruction"] == pytest.approx(values, rel=0.2)


@pytest.mark.parametrize(
    ("model", "teacher", "found_share", "loss_shares"),
    [
        (DC(image_size=24), [OF_IMAGES], 0.8, {"reconstruction": 0.8, "clustering": 0.97}),
        (DeTSEC(hidden_size=32), [detsec._TEACHERS, 32], 0.5, {"forward reconstruction": 0.8}),
    ],
    ids=["dc", "detsec"],
)
def test_losses_fall_and_the_network_learns_what_its_teacher_says(
    small, model, teacher, found_share, loss_shares
):
    seen = []
    model.set_params(n_clusters=4, steps=120, refine_steps=50)
    model.fit(small.series, callback=seen.append)
    order = own_order(as_series(small.series))  # in which the fit met its teacher
    lesson = model._lesson(model._accept(small.series[order]), *teacher)
    found = nearest(model.embedding_[order], lesson, count=5)
    assert (found == np.arange(40)[:, None]).any(1).mean() > found_share  # chance is an eighth
    for name, share in (loss_shares | {"likeness": 0.8}).items():
        curve = [progress.losses[name] for progress in seen if name in progress.losses]
        assert np.mean(curve[-5:]) < share * np.mean(curve[:5])


def test_quick_dc_sees_the_finest_details_of_an_image_of_the_default_size(small):
    model = DC(n_clusters=4, steps=2, refine_steps=0).fit(small.series)
    # Haar's details cancel in blocks of 2 × 2 pixels, so a shrunk image would not show them.
    model.set_params(low_gain=1.0, high_threshold=256.0, high_gain=1.0)
    plain = model.transform(small.series)
    assert np.abs(model.set_params(high_gain=0.0).transform(small.series) - plain).max() > 1e-3
