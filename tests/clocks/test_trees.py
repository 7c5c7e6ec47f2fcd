import numpy as np
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st

from tgage_jobs.clocks.hazard_net.trees import OPTIONS, Trees, from_booster


@settings(max_examples=15)
@given(seed=st.integers(0, 1_000), rows=st.integers(10, 300), missing=st.floats(0, 0.9))
def test_the_arrays_predict_what_xgboost_does(seed, rows, missing):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(2 * rows, 8)).round(1).astype(np.float32)  # Many lie on a threshold.
    target = table[:rows, 0] * table[:rows, 1] + table[:rows, 2]
    table[rng.random(table.shape) < missing] = np.nan
    booster = xgboost.train(OPTIONS, xgboost.DMatrix(table[:rows], target), 10)
    trees = Trees(*(array[None] for array in from_booster(booster)))
    expected = booster.predict(xgboost.DMatrix(table))
    assert trees.predict(table)[0] == pytest.approx(expected, abs=1e-5)
