"""Trials of image settings, their judgement and the search."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

from gwdc_core import Dataset, GWFusion
from gwdc_core.analysis.tuning.judge import judge
from gwdc_core.analysis.tuning.search import find_settings
from gwdc_core.analysis.tuning.steady import places, renumbered
from gwdc_core.analysis.tuning.trial import Fit, Sample, fit_images, quality
from gwdc_core.errors import UserError
from gwdc_core.imaging.options import KINDS, PICTURE_DEFAULTS
from gwdc_core.imaging.transform import MAX_SHARED_PIXELS
from gwdc_core.series import take

QUICK = {"n_clusters": 4, "image_size": 16, "effort": "fast"}


def numbered(n, channels=1, length=8, labelled=True):
    """Each series holds its own position, and its class is that modulo 2."""
    series = np.broadcast_to(np.arange(n, dtype=float)[:, None, None], (n, channels, length))
    labels = np.arange(n) % 2 if labelled else None
    return Dataset(name="Numbered", series=series, labels=labels, ids=np.arange(n).astype(str))


def fitter(right):
    """A stand-in for the method. `right(rows, values)` says which series get their class."""

    def fit(series, values):
        rows = series[:, 0, 0].astype(int)
        guesses = np.random.default_rng([values["random_state"], values["image_size"]])
        clusters = np.where(right(rows, values), rows % 2, guesses.integers(2, size=len(rows)))
        return Fit(clusters, series[:, 0], np.ones(len(rows), bool))

    return fit


def test_the_map_of_a_small_set_has_the_clusters_of_a_real_run(small):
    values = QUICK | {"image": "mtf", "low_gain": 1.4, "random_state": 3}
    sample = Sample.for_map(small, values)
    fit = fit_images(take(small.series, sample.rows), values | {"similarity": "values"})
    real = GWFusion(similarity="images", **values).fit(small.series).labels_
    assert fit.clusters.tolist() == real[sample.rows].tolist()
    expected = normalized_mutual_info_score(small.labels[sample.shown], real[sample.shown])
    assert quality(fit.of(slice(sample.scored)), sample.labels(small, True)) == expected


def test_clarity_is_high_for_groups_and_low_for_noise_or_a_few_outliers(small):
    noise = np.random.default_rng(0).normal(size=(120, 1, 32))
    waves = 0.2 * noise + np.sin(np.arange(32) * np.resize([0.2, 0.9], 120)[:, None, None])
    assert quality(fit_images(waves, {"n_clusters": 2}), None) > 0.95
    assert quality(fit_images(noise, {"n_clusters": 2}), None) < 0.6
    outliers = np.arange(100) < 2
    assert quality(Fit(outliers.astype(int), noise, ~outliers), None) == 0.5
    assert quality(Fit(np.zeros(9, int), noise, np.ones(9, bool)), None) == 0


@pytest.mark.parametrize("n", [9, 56, 500, 600, 751, 3000])
def test_no_map_shows_a_series_that_is_held_back(n):
    data, shown, judged = numbered(n), set(), set()
    for size in (2, 64, 128, 512):
        values = {"image_size": size}
        shown |= set(Sample.for_map(data, values).shown)
        judged |= set(Sample.for_judging(data, values, held_back=True).shown)
    assert not shown & judged
    assert len(shown) == min(500, 2 * n // 3) and len(judged) == min(1000, n - len(shown))
    assert len(Sample.for_map(numbered(n, labelled=False), {}).shown) == min(500, n)


def test_large_images_of_many_channels_stay_within_a_shared_servers_limit(monkeypatch):
    monkeypatch.setenv("GWDC_SHARED", "1")
    data, values = numbered(2000, 200, 300), {"image_size": 512}
    for sample in (Sample.for_map(data, values), Sample.for_judging(data, values, True)):
        assert 0 < len(sample.rows) * 6 * 512**2 <= MAX_SHARED_PIXELS
    with pytest.raises(UserError, match="10 clusters"):
        Sample.for_map(data, values | {"n_clusters": 10})


def test_points_keep_their_places_and_colours():
    rng = np.random.default_rng(0)
    embedding = rng.normal(size=(80, 5)) * [3, 2.1, 2, 0.5, 0.1]
    first = places(embedding, None)
    turned = embedding @ np.linalg.qr(rng.normal(size=(5, 5)))[0]
    assert places(turned, first) == pytest.approx(first)
    swapped = places((embedding * [1, 0.8, 1.2, 1, 1])[:60], first)  # PCA would show another axis
    assert all(np.corrcoef(swapped[:, i], first[:60, i])[0, 1] > 0.9 for i in (0, 1))
    earlier = np.array([0, 0, 0, 1, 1, 2, 2])
    assert renumbered(np.array([2, 2, 0, 0, 0, 1, 1, 3]), earlier).tolist() == [
        *(0, 0, 1, 1, 1, 2, 2, 3)
    ]


def test_settings_that_suit_only_the_shown_series_are_not_judged_better():
    data = numbered(300)
    shown = Sample.for_map(data, {}).shown
    fit = fitter(lambda rows, values: np.isin(rows, shown) & (values["image"] == "rp"))
    values = {"image": "rp", "n_clusters": 2}
    honest = judge(data, values, fit=fit)
    assert (honest.defaults.outcome, honest.judged) == ("within the noise", 100)
    assert "never shows" in honest.basis()
    blind = judge(data, values, picked_with_labels=False, fit=fit)
    assert (blind.defaults.outcome, blind.judged) == ("better", 300)


def test_the_sentence_says_which_way_by_how_much_and_how_many_moved():
    def fit(series, values):
        rows = series[:, 0, 0].astype(int)
        plain = values["low_gain"] == 1
        wrong = rows < (0 if plain else 10 if values["image"] == "rp" else 40)
        return Fit((rows + wrong) % 2, series[:, 0], wrong)

    data, rows = numbered(100), np.arange(100)
    own, default = (
        normalized_mutual_info_score(rows % 2, (rows + (rows < m)) % 2) for m in (10, 40)
    )
    found = judge(data, {"image": "rp", "n_clusters": 2}, picked_with_labels=False, fit=fit)
    assert found.sentence() == (
        f"Better than the defaults by {own - default:.2f} NMI (30 of 100 series moved), and worse "
        f"than no enhancement by {1 - own:.2f} NMI (10 of 100 series moved)."
    )
    assert judge(data, {"mtf_bins": 3}, fit=fit).sentence().startswith("Identical to the")


def test_chance_is_seldom_called_a_difference():
    fit = fitter(lambda rows, v: np.random.default_rng(v["image_size"]).random(len(rows)) < 0.7)
    found = [judge(numbered(150), {"image_size": size}, fit=fit) for size in range(20, 25)]
    assert {one.defaults.outcome for one in found} == {"within the noise"}
    assert max(abs(one.defaults.lead) for one in found) > 0.03


def test_seeds_are_paired_and_none_is_the_maps_own():
    seen = []
    fit = fitter(lambda rows, values: seen.append(values["random_state"]) or True)
    judge(numbered(30), {"image": "rp", "random_state": 7}, fit=fit)
    assert seen == [seed for seed in range(8, 13) for _ in range(3)]


def test_ruined_images_are_judged_worse_by_real_fits(small):
    ruined = QUICK | {"image_size": 3}
    found = judge(small, ruined, picked_with_labels=False)
    assert found.defaults.outcome == "worse" and found.defaults.moved > 0


@pytest.mark.parametrize("cost", [0.1, 0.4])
def test_the_search_finds_the_good_kind_in_time_without_the_held_back_labels(cost):
    data, now, shares = numbered(150), [0.0], []

    def right(rows, values):
        now[0] += cost
        if values["image"] == "rp":
            raise UserError("All images are the same.")
        return (values["image"] == "mtf") & (rows % 10 < 5 + 3 * (values["low_gain"] > 0.9))

    def search(data):
        now[0], options = 0.0, {"fit": fitter(right), "clock": lambda: now[0]}
        return find_settings(data, {}, report=lambda _, done: shares.append(done), **options)

    found = search(data)
    assert now[0] <= 30 and found.tried > len(KINDS)
    assert shares == sorted(shares) and 0.9 < shares[-1] < 1
    assert found.settings.keys() == PICTURE_DEFAULTS.keys()
    assert found.settings["image"] == "mtf" and found.settings["low_gain"] > 0.9
    assert found.judgement.held_back and found.judgement.defaults.outcome == "better"
    labels = data.labels.copy()
    labels[Sample.for_judging(data, {}, True).shown] = 5
    assert search(replace(data, labels=labels)).settings == found.settings


@pytest.mark.parametrize(("per_series", "judged"), [(2e-4, 1000), (2e-3, 250)])
def test_a_slow_machine_judges_fewer_series_and_still_tries_every_kind(per_series, judged):
    now, kinds = [0.0], set()

    def right(rows, values):
        now[0] += per_series * len(rows)
        kinds.add(values["image"])
        return True

    found = find_settings(numbered(2000), {}, fit=fitter(right), clock=lambda: now[0])
    assert now[0] <= 30 and kinds == set(KINDS) and found.judgement.judged == judged


def test_the_search_keeps_the_users_settings_if_nothing_beats_them():
    values = {"image": "rp", "high_gain": 2.0}
    found = find_settings(numbered(30), values, fit=fitter(lambda rows, values: True))
    assert found.settings == PICTURE_DEFAULTS | values
