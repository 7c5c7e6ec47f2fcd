import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tgage_jobs.clocks.hazard_net.spread import corrected, fit_spread


def fitted(truth, rows, seed=0):
    rng = np.random.default_rng(seed)
    excess = rng.normal(size=rows)
    death = rng.exponential(1 / (0.1 * np.exp(truth(excess))))
    return fit_spread(excess, 0.1 * death.clip(max=3), death <= 3, 1)


@pytest.mark.parametrize(
    "truth", [lambda e: e, lambda e: 0.6 * e + 0.2, lambda e: np.where(e < 0, 0.5 * e, 1.2 * e)]
)
def test_the_line_follows_what_the_deaths_bear_out(truth):
    excess = np.array([-1.5, -0.5, 0.5, 1.5])
    assert corrected(excess, fitted(truth, 50_000)) == pytest.approx(truth(excess), abs=0.08)


@settings(max_examples=20)
@given(st.floats(-2, 2), st.integers(20, 2_000), st.integers(0, 100))
def test_residents_keep_their_order_whatever_the_deaths(slope, rows, seed):
    spread = fitted(lambda excess: slope * excess, rows, seed)
    assert (np.diff(corrected(np.linspace(-8, 8, 100), spread)) > 0).all()
