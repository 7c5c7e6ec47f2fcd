"""The study's baselines and statistics, each against another way to the same figure."""

import numpy as np
import pandas as pd
import pytest
from lifelines.utils import concordance_index
from scipy.stats import linregress

from tests.age_gap.cohorts import cohort
from tgage_jobs.clocks.age_gap.fitting import split_residents
from tgage_jobs.evaluation.age_gap import baselines, morbidity, mortality
from tgage_jobs.evaluation.metrics import concordance_at_equal_age

MARKERS = ["bun", "sbp"]


@pytest.fixture(scope="module")
def ageing():
    """Two markers of a biological age that lies around the true one, with a deviation of 6."""
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 90, 3_000)
    biological = age + rng.normal(0, 6, len(age))
    bun, sbp = rng.normal(5 + 0.2 * biological, 1), rng.normal(150 - 0.5 * biological, 2.5)
    return pd.DataFrame({"age": age, "biological": biological, "bun": bun, "sbp": sbp})


def test_kdm_comes_nearer_to_biological_age_than_age_does(ageing):
    estimates = baselines.kdm(ageing, MARKERS, seed=0)(ageing)
    assert (estimates - ageing.biological).std() < 0.7 * (ageing.age - ageing.biological).std()


def test_kdm_scores_one_person_as_in_a_batch_from_what_was_measured(ageing):
    predict = baselines.kdm(ageing, MARKERS, seed=0)
    assert predict(ageing[7:8]).item() == pytest.approx(predict(ageing)[7])
    # With no marker only age is left, and a marker that is typical of that age agrees with it.
    rows = pd.DataFrame({"age": 50.0, "bun": [np.nan, 15, 20], "sbp": np.nan})
    nothing, typical, high = predict(rows)
    assert (nothing, typical) == pytest.approx((50, 50), abs=0.2)
    assert 52 < high < 75


def test_ca_cluster_gives_the_mean_age_of_the_nearest_cluster():
    training = pd.DataFrame({"age": [30, 40] * 10 + [70, 90] * 10, "bun": [10] * 20 + [30] * 20})
    predict = baselines.ca_cluster(training, ["bun"], seed=0)
    assert predict(pd.DataFrame({"bun": [12, 26]})).tolist() == [35, 80]


def test_the_dnn_predicts_unseen_ages(ageing):
    predict = baselines.dnn(ageing[:2_000], MARKERS, seed=0)
    assert (predict(ageing[2_000:]) - ageing.age[2_000:]).abs().mean() < 7


def test_a_split_keeps_each_residents_rows_together():
    rows = pd.DataFrame({"resident_id": np.repeat(np.arange(200), 3).astype(str)})
    parts = [set(part.resident_id) for part in split_residents(rows, (70, 15, 15), seed=0)]
    assert [len(part) for part in parts] == [140, 30, 30]
    assert len(set.union(*parts)) == 200


def test_a_difference_that_is_only_age_vanishes_at_equal_age():
    rows = cohort(2_000)
    rows = rows.assign(gap=rows.age / 10, hba1c=np.nan, sbp=rows.sbp + 2 * (rows.age - 80))
    table = morbidity.by_health(rows).set_index("group")
    assert table.gap["disease"] - table.gap["normal"] > 1
    assert table.gap_at_equal_age[:3].tolist() == pytest.approx([rows.gap.mean()] * 3)


def test_a_small_group_has_no_figures():
    rows = cohort(40).assign(hba1c=np.nan, sbp=[110] * 30 + [150] * 10, gap=np.arange(40.0))
    table = morbidity.by_health(rows).set_index("group")
    assert table.gap["normal"] == 14.5
    assert table.loc["disease"].isna().all()


def test_the_regression_on_time_to_death_matches_scipy():
    rows = cohort(500).assign(gap=lambda rows: rows.rdw, years=lambda rows: rows.true_acceleration)
    line = mortality.time_to_death(rows).query("term == 'gap' and adjusted_for == ''").iloc[0]
    scipy = linregress(rows.gap[rows.died], rows.time[rows.died])
    assert line[["slope", "p", "pearson", "r2"]].tolist() == pytest.approx(
        [scipy.slope, scipy.pvalue, scipy.rvalue, scipy.rvalue**2]
    )


def test_log_rank_parts_residents_at_one_deviation():
    rows = cohort(2_000).assign(gap=lambda rows: rows.rdw - 14)
    table = mortality.log_rank(rows)
    assert table.n.tolist() == np.histogram(rows.gap, [-9, -1, 1, 9])[0].tolist()
    assert (table.p < 0.001).all()


def test_the_c_index_at_equal_age_compares_within_a_band_only():
    rows = cohort(1_500)
    band = rows.query("sex == 'F' and 80 <= age < 85")
    assert concordance_at_equal_age(band, band.rdw.to_numpy()) == pytest.approx(
        concordance_index(band.time, -band.rdw, band.died)
    )
    assert concordance_at_equal_age(rows, (rows.age // 5 + (rows.sex == "M")).to_numpy()) == 0.5
