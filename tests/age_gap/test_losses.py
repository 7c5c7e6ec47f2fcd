"""Each loss against a value worked out by hand, or by another library."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from sklearn.metrics import mean_squared_error, r2_score

from tgage_jobs.clocks.age_gap import losses


def tensor(*values):
    return torch.tensor(values, dtype=torch.float64)


def test_reconstruction_is_the_mean_square_and_does_not_move_its_target():
    decoded = tensor([[1, 2], [3, 4]]).requires_grad_()
    embedded = tensor([[0, 2], [5, 1]]).requires_grad_()
    loss = losses.reconstruction(decoded, embedded)
    assert loss.item() == pytest.approx((1 + 0 + 4 + 9) / 4)
    loss.backward()
    assert embedded.grad is None


def test_age_is_the_squared_error_plus_what_r2_lacks():
    true, predicted = [-1.0, 0.0, 0.5, 2.0], [-0.5, 0.25, 1.5, 1.0]
    expected = mean_squared_error(true, predicted) + 1 - r2_score(true, predicted)
    assert losses.age(tensor(*predicted), tensor(*true)).item() == pytest.approx(expected)


def test_a_batch_of_one_age_has_no_r2():
    assert losses.age(tensor(1, 3), tensor(1, 1)).item() == 2


def test_distribution_matches_numerical_integration():
    gaps = [-1.5, 0.2, 0.3, 2.0]

    def kernel(a, b):
        return math.exp(-((a - b) ** 2) / 2)

    def with_normal(a):
        return integrate.quad(lambda b: kernel(a, b) * kernel(b, 0), -9, 9)[0] / math.tau**0.5

    expected = (
        np.mean([kernel(a, b) for a in gaps for b in gaps])
        - 2 * np.mean([with_normal(a) for a in gaps])
        + integrate.quad(lambda a: with_normal(a) * stats.norm.pdf(a), -9, 9)[0]
    )
    assert losses.distribution(tensor(*gaps)).item() == pytest.approx(expected)


def test_distribution_vanishes_only_for_the_standard_normal():
    normal = torch.tensor(stats.norm.ppf(np.linspace(0.001, 0.999, 500)))
    assert losses.distribution(normal) < 1e-4
    assert min(losses.distribution(other) for other in (normal + 1, normal / 3, normal * 3)) > 0.05


def test_consistency_is_the_mean_squared_move():
    assert losses.consistency(tensor(1, 2, 0), tensor(1, 0, 1)).item() == pytest.approx(5 / 3)


def test_contrast_charges_each_person_whose_correction_helps_too_little():
    # The gaps fall by 2, 0.25 and -1, which is short of 0.5 by nothing, 0.25 and 1.5.
    loss = losses.contrast(tensor(3, 1, 0), tensor(1, 0.75, 1), margin=0.5)
    assert loss.item() == pytest.approx(1.75 / 3)
    assert losses.contrast(tensor(), tensor(), margin=0.5).item() == 0


@given(st.integers(0, 1_000), st.integers(10, 40))
def test_mortality_is_one_plus_pearson_among_the_dead(seed, deaths):
    gaps, years = np.random.default_rng(seed).normal(size=(2, 40))
    years[deaths:] = np.nan
    expected = 1 + stats.pearsonr(gaps[:deaths], years[:deaths]).statistic
    assert losses.mortality(tensor(*gaps), tensor(*years)).item() == pytest.approx(expected)


def test_mortality_skips_a_batch_with_under_ten_deaths():
    years = tensor(*range(9), math.nan, math.nan)
    assert losses.mortality(tensor(*range(11)), years).item() == 0


def test_the_total_has_the_papers_weights():
    each = dict(reconstruction=2, age=3, distribution=5, consistency=7, contrast=11, mortality=13)  # noqa: C408
    total = losses.total({name: torch.tensor(float(value)) for name, value in each.items()})
    assert total.item() == pytest.approx(2 + 0.03 + 0.005 + 7 + 110 + 13)
