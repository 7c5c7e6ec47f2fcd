import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tgage_jobs.drift import deaths
from tgage_jobs.drift.measures import compare
from tgage_jobs.drift.reference import fit_references

MEASURES = ["sodium", "crp", "walking_aid", "hemoglobin"]


def residents(count, facilities, seed, oldest=100):
    """Rounded, skewed and yes-or-no measures, in facilities that differ a little for good."""
    rng = np.random.default_rng(seed)
    facility = rng.integers(facilities, size=count)
    frailty = np.random.default_rng(0).normal(0, 0.3, facilities)[facility] + rng.normal(size=count)
    age, is_man = rng.uniform(65, oldest, count), rng.random(count) < 0.3
    return pd.DataFrame(
        {
            "resident_id": np.arange(count),
            "facility_id": facility.astype(str),
            "age": age,
            "sex": np.where(is_man, "M", "F"),
            "sodium": np.round(rng.normal(140, 2.5, count)),
            "crp": np.where(rng.random(count) < 0.6, np.exp(frailty), np.nan),
            "walking_aid": (frailty > 1.8).astype(float),
            "hemoglobin": 18 + is_man - 0.08 * age + rng.normal(0, 0.7, count),
        }
    )


def findings(census, training):
    rows = compare(census, fit_references(training, MEASURES)).fillna({"facility_id": "all"})
    return set(rows.loc[rows.drifted, ["facility_id", "aspect", "measure"]].itertuples(False, None))


def test_an_ordinary_night_is_quiet_in_26_618_facilities():
    census, training = residents(600_000, 26_618, seed=1), residents(200_000, 26_618, seed=2)
    rows = compare(census, fit_references(training, MEASURES))
    assert rows.facility_id.nunique() > 15_000
    assert not rows.drifted.any()


def test_one_facilitys_new_instrument_is_found_there_alone():
    census = residents(4_000, 80, seed=1)
    census.loc[census.facility_id == "7", "sodium"] -= 4
    assert findings(census, residents(8_000, 80, seed=2)) == {("7", "level", "sodium")}


def test_a_small_shift_everywhere_and_a_lost_measure_are_the_operators():
    census = residents(4_000, 80, seed=1).assign(sodium=lambda rows: rows.sodium + 1, crp=np.nan)
    assert findings(census, residents(8_000, 80, seed=2)) == {
        ("all", "level", "sodium"),
        ("all", "coverage", "crp"),
    }


def test_younger_residents_are_no_drift():
    census, training = residents(4_000, 80, seed=1, oldest=75), residents(8_000, 80, seed=2)
    assert census.hemoglobin.mean() - training.hemoglobin.mean() > 0.9
    assert findings(census, training) == set()


def test_a_measure_that_is_rare_or_constant_has_no_reference():
    training = residents(500, 5, seed=0).assign(sodium=140.0)
    training.loc[40:, "crp"] = np.nan
    assert set(fit_references(training, MEASURES)) == {"walking_aid", "hemoglobin"}


@settings(max_examples=15)
@given(st.floats(0.01, 100), st.floats(-100, 100))
def test_a_shift_does_not_depend_on_the_unit(factor, offset):
    def effects(convert):
        census, training = (
            rows.assign(crp=convert(rows.crp)) for rows in (residents(300, 3, s) for s in (1, 2))
        )
        return compare(census, fit_references(training, ["crp"])).effect.to_numpy()

    assert effects(lambda crp: crp * factor + offset) == pytest.approx(effects(lambda crp: crp))


@pytest.mark.parametrize(("true_ratio", "drifted"), [(1, False), (1.6, True), (0.5, True)])
def test_deaths_are_judged_on_the_time_followed_so_far(true_ratio, drifted):
    rng = np.random.default_rng(0)
    hazard, followed = rng.uniform(0.05, 0.6, 20_000), rng.uniform(0, 1.5, 20_000)
    death = rng.exponential(1 / (hazard * true_ratio))
    forecasts = pd.DataFrame(
        {"risk_1y": -np.expm1(-hazard), "time": np.fmin(death, followed), "died": death < followed}
    )
    [row] = deaths.compare(forecasts.reset_index(names="resident_id")).itertuples()
    assert row.effect == pytest.approx(true_ratio, rel=0.05)
    assert row.drifted == drifted
