"""The linear attention against exact attention, and the steps of training."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from tests.age_gap.cohorts import QUICK, cohort
from tgage_jobs.clocks.age_gap import losses, training
from tgage_jobs.clocks.age_gap.attention import linear_attention, random_directions
from tgage_jobs.clocks.age_gap.network import Layer, Network
from tgage_jobs.clocks.age_gap.presets import PRESETS
from tgage_jobs.clocks.age_gap.scaling import fit_scaling

COLUMNS = ("age", "rdw", "bun", "hba1c", "sbp")


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def examples(residents):
    rows = cohort(residents)
    return training.examples(rows, fit_scaling(rows, COLUMNS), "cpu")


@pytest.mark.parametrize("size", [4, 32])
def test_linear_attention_converges_to_exact_attention(size):
    query, key, value = torch.randn(3, 2, 20, size, dtype=torch.float64)
    query, key = 0.8 * query * size**-0.25, 0.8 * key * size**-0.25
    exact = scaled_dot_product_attention(query, key, value)
    # What ignoring the queries and keys would miss.
    signal = (exact - value.mean(-2, keepdim=True)).norm()
    few, many = (
        (linear_attention(query, key, value, random_directions(n, size).double()) - exact).norm()
        for n in (64, 60_000)
    )
    assert many < 0.05 * signal
    assert many < few / 8


def test_linear_attention_stays_a_weighted_mean_on_huge_inputs():
    query, key = 300 * torch.randn(2, 10, 4)
    attended = linear_attention(query, key, torch.ones(10, 4), random_directions(8, 4))
    torch.testing.assert_close(attended, torch.ones(10, 4))


def test_a_layer_asked_for_two_tokens_gives_those_of_the_whole():
    layer, tokens = Layer(QUICK), torch.randn(3, 9, QUICK.width)
    torch.testing.assert_close(layer(tokens, 2), layer(tokens)[:, :2])


def test_a_missing_value_is_the_mean_with_the_other_mask():
    network = Network(2, QUICK)
    at_mean, missing = network.embed(torch.tensor([[1.0, 2.0, 0.0], [1.0, 2.0, torch.nan]]))
    torch.testing.assert_close(missing[:3], at_mean[:3])
    torch.testing.assert_close(
        at_mean[3], network.mask_embedding[0] + network.position_embedding[3]
    )
    torch.testing.assert_close(
        missing[3], network.mask_embedding[1] + network.position_embedding[3]
    )


def test_a_batch_in_pieces_has_the_same_losses_and_gradient(monkeypatch):
    network, batch = Network(4, QUICK), examples(100)

    def losses_and_gradient():
        each = training.batch_losses(network, batch, QUICK, np.random.default_rng(0))
        return each, torch.autograd.grad(losses.total(each), list(network.parameters()))

    whole = losses_and_gradient()
    monkeypatch.setitem(training.UNITS_AT_ONCE, "cpu", 30 * 5 * QUICK.hidden)
    torch.testing.assert_close(losses_and_gradient(), whole, atol=1e-3, rtol=1e-3)
    assert all(loss > 0 for loss in whole[0].values())


def test_consistency_sees_the_age_token_and_nothing_else():
    network = Network(4, QUICK)
    with torch.no_grad():
        network.feature_embedding[0] = 0
    each = training.batch_losses(network, examples(50), QUICK, np.random.default_rng(0))
    assert each["consistency"] == 0


def test_the_years_to_death_do_not_tell_the_date():
    rows = cohort(3_000).assign(day=lambda rows: rows.index_date.astype("int64"))
    rows["years"] = training.years_to_death(rows)
    dead = rows[rows.died]
    assert dead.time.corr(dead.day) < -0.2
    assert dead.years.corr(dead.day) == pytest.approx(0, abs=1e-6)
    assert rows.years.isna().equals(~rows.died)


def test_training_stops_early_and_keeps_the_best_epoch(monkeypatch):
    scripted, seen = iter([3.0, 1.0, 2.0, 1.5, 0.0]), []

    def validation_loss(network, *_):
        seen.append(network.position_embedding.detach().clone())
        return next(scripted)

    monkeypatch.setattr(training, "_validation_loss", validation_loss)
    rows, preset = cohort(100), replace(QUICK, epochs=9, patience=2, rows_an_epoch=(1, 100))
    network, history = training.train(rows, rows, fit_scaling(rows, COLUMNS), preset, 0, "cpu")
    assert history == [3.0, 1.0, 2.0, 1.5]
    assert [network.position_embedding.equal(each) for each in seen] == [False, True, False, False]


def test_the_paper_preset_learns():
    rows, preset = cohort(60), replace(PRESETS["paper"], epochs=3)
    history = training.train(rows, rows, fit_scaling(rows, COLUMNS), preset, 0, "cpu")[1]
    assert history[-1] < history[0]
