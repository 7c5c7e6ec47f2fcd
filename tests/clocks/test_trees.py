import numpy as np
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st

from tgage_jobs.clocks.hazard_net.trees import OPTIONS, Trees, from_booster, grow


@settings(max_examples=15)
@given(seed=st.integers(0, 1_000), rows=st.integers(10, 300), missing=st.floats(0, 0.9))
def test_the_arrays_predict_what_xgboost_does(seed, rows, missing):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(2 * rows, 8)).round(1).astype(np.float32)  # Many lie on a threshold.
    target = table[:rows, 0] * table[:rows, 1] + table[:rows, 2]
    table[rng.random(table.shape) < missing] = np.nan
    booster = xgboost.train(OPTIONS, xgboost.DMatrix(table[:rows], target), 10)
    # The ramps are narrower than the step between two values.
    trees = Trees(*(array[None] for array in from_booster(booster)), np.full((1, 10, 3), 0.05))
    expected = booster.predict(xgboost.DMatrix(table))
    assert trees.predict(table)[0] == pytest.approx(expected, abs=1e-5)


def test_the_last_digit_of_a_conversion_moves_no_prediction():
    rng = np.random.default_rng(0)
    table = rng.normal(9, 0.5, size=(2_000, 4)).round(1).astype(np.float32)
    died = rng.random(len(table)) < 0.1 * np.exp(2 * (table[:, 0] - 9))
    trees = grow(table, np.full(len(table), 0.15), died, np.arange(len(table)) % 8, seed=0)
    exact = trees.predict(table)
    assert exact.std() > 0.3
    assert np.abs(trees.predict(table * np.float32(1 - 1e-5)) - exact).max() < 0.005
