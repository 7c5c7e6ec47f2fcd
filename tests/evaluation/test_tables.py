import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from tests.clocks.simulation import simulate
from tests.evaluation.cohorts import entry
from tgage_jobs.evaluation.discrimination import summary_figure
from tgage_jobs.evaluation.held_out import Entry
from tgage_jobs.evaluation.tables import calibration, comparison
from tgage_jobs.evaluation.tables.comparison import Comparison
from tgage_jobs.evaluation.tables.conditions import associations


def test_a_pair_is_compared_on_the_rows_that_both_scored():
    rows = simulate(2_000)
    some = rows[::2]
    entries = [entry("age", rows.age), entry("truth", some.true_risk), Entry("other", note="Why.")]
    compared = Comparison(rows, entries, seed=0)

    lead, missing = compared.intervals([("truth", "age"), ("other", "age")]).itertuples()
    expected = summary_figure(some, some.true_risk.values) - summary_figure(some, some.age.values)
    assert (lead.rows, lead.estimate) == (1_000, pytest.approx(expected))
    assert 0 < lead.low < lead.estimate < lead.high
    assert np.isnan(missing.estimate)
    assert compared.best(["age", "truth", "other"]) == "truth"
    table = compared.by_sex().set_index(["model", "sex"])
    assert table.note["truth", "F"] == "It scored only 1,000 of the 2,000 rows."
    assert table.note["other", "M"] == "Why."
    assert table.c_index["other"].isna().all()


def test_a_horizon_that_nobody_reached_is_left_empty_and_the_rest_still_sum_up():
    rows = simulate(3_000, years=2.5)
    compared = Comparison(rows, [entry("age", rows.age)], seed=0)
    table = compared.by_sex()
    assert table.auc_3y.isna().all()
    assert table.note.str.contains("outlived").all()
    expected = table[["c_index", "auc_1y", "auc_2y"]].mean(axis=None)
    assert compared.intervals([("age", None)]).estimate[0] == pytest.approx(expected)


def test_resampling_a_part_of_a_large_cohort_gives_the_interval_of_the_whole(monkeypatch):
    rows = simulate(4_000)
    compared = Comparison(rows, [entry("age", rows.age)], seed=0)
    whole = compared.intervals([("age", None)]).iloc[0]
    monkeypatch.setattr(comparison, "_RESAMPLED_ROWS", 1_000)
    part = compared.intervals([("age", None)]).iloc[0]
    assert part.estimate == whole.estimate
    assert part.high - part.low == pytest.approx(whole.high - whole.low, rel=0.25)


def with_conditions(seed, residents):
    rows, rng = simulate(residents, seed), np.random.default_rng([seed, 1])
    has = pd.DataFrame(
        {
            "harmful": rng.random(residents) < 0.2,
            "of the old": rng.random(residents) < (rows.age - 60) / 50,
            "of all men": rows.sex == "M",
            "rare": rows.index < 5,
        }
    )
    acceleration = 3 * has.harmful + 0.3 * rows.age + rng.normal(0, 4, residents)
    return rows.assign(age_acceleration=acceleration), has


def test_only_a_condition_that_matters_beyond_age_is_found():
    table = associations(*with_conditions(0, 3_000)).set_index("condition")
    assert table.significant.to_dict() == {"harmful": True, "of the old": False}
    assert table.low["harmful"] < 3 < table.high["harmful"]


@settings(max_examples=10)
@given(st.integers(0, 1_000), st.integers(150, 300))
def test_each_condition_gets_the_figures_of_its_own_regression(seed, residents):
    rows, has = with_conditions(seed, residents)
    table = associations(rows, has)
    days = (rows.admitted_on - pd.Timestamp("2020")).dt.days
    for found in table.itertuples():
        design = np.c_[has[found.condition], np.ones(residents), rows.age, rows.sex == "F", days]
        slopes, [squares], *_ = np.linalg.lstsq(design, rows.age_acceleration)
        error = np.sqrt(squares / (residents - 5) * np.linalg.inv(design.T @ design)[0, 0])
        assert found.beta == pytest.approx(slopes[0])
        assert found.p == pytest.approx(2 * stats.t.sf(abs(slopes[0]) / error, residents - 5))
    lower, higher = table.p
    assert table.q.tolist() == pytest.approx([min(2 * lower, higher), higher])


def test_a_mirror_without_diagnoses_gives_an_empty_table():
    rows, has = with_conditions(0, 200)
    assert associations(rows, has[[]]).empty


@pytest.mark.parametrize("inflation", [1, 2])
def test_calibration_sees_through_censoring(inflation):
    rows = simulate(20_000, leaving=0.2)
    for years in (1, 2, 3):
        rows[f"risk_{years}y"] = 1 - (1 - rows.true_risk) ** (inflation * years / 3)
    three = calibration.by_horizon(rows).iloc[-1]
    truth, risk = rows.true_risk, rows.risk_3y
    assert three.observed_over_expected == pytest.approx(1 / inflation, rel=0.05)
    assert three.observed == pytest.approx(truth.mean(), abs=0.01)
    assert three.brier == pytest.approx(
        (truth * (1 - truth) + (risk - truth) ** 2).mean(), abs=0.005
    )
