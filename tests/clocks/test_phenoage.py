import numpy as np
import pandas as pd
import pytest

from tgage_jobs.clocks.registry import formula

# In SI units, creatinine is 88.4 µmol/L and glucose 5.5 mmol/L. CRP is 0.3 mg/dL.
WORKED = {
    "age": 85.0,
    "sex": "F",
    "albumin": 4.0,
    "creatinine": 1.0,
    "glucose": 99.088,
    "crp": 3.0,
    "lymphocyte_pct": 25.0,
    "mcv": 92.0,
    "rdw": 14.0,
    "alp": 80.0,
    "wbc": 7.0,
}


def scores(*changes):
    return formula("phenoage").score(pd.DataFrame([WORKED | change for change in changes]))


def test_the_worked_value():
    [score] = scores({}).itertuples()
    assert score.biological_age == pytest.approx(83.86, abs=0.005)
    assert score.age_acceleration == pytest.approx(-1.14, abs=0.005)
    assert (score.n_measured, score.basis, score.reason) == (9, "full", None)


def test_the_very_ill_and_a_crp_of_zero_get_finite_ages():
    ages = scores({"crp": 0.0}, {}, {"rdw": 30.0, "glucose": 600.0}).biological_age
    assert np.isfinite(ages).all()
    assert ages.is_monotonic_increasing


def test_one_missing_result_gives_a_reason_and_no_guess():
    [score] = scores({"crp": np.nan}).itertuples()
    assert np.isnan(score.biological_age)
    assert (score.n_measured, score.basis, score.reason) == (8, None, "fewer than 9 measures")
