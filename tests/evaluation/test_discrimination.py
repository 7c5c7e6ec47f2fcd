from datetime import date

import numpy as np
import pandas as pd
import pytest
from lifelines.utils import concordance_index

from tests.clocks.simulation import simulate
from tgage_jobs.evaluation.bootstrap import paired_bootstrap
from tgage_jobs.evaluation.discrimination import cox_scores, discrimination, summary_figure
from tgage_jobs.evaluation.metrics import concordance_within_sex
from tgage_jobs.evaluation.split import split_by_admission


def test_a_resident_who_came_back_is_not_tested():
    stays = pd.DataFrame(
        {
            "resident_id": ["ada", "ada", "ben"],
            "admitted_on": pd.to_datetime(["2021-12-31", "2023-01-01", "2022-01-01"]),
        }
    )
    training, test = split_by_admission(stays, date(2022, 1, 1))
    assert (training.index.tolist(), test.index.tolist()) == ([0], [2])


def test_each_sex_learns_from_training_which_way_an_output_points():
    training, test = simulate(1_500), simulate(1_500, seed=1)
    flipped = [rows.true_risk * np.where(rows.sex == "M", -1, 1) for rows in (training, test)]
    score = cox_scores(training, flipped[0], test, flipped[1])
    table = discrimination(test, score)

    for sex, rows in test.groupby("sex"):
        expected = concordance_index(rows.time, -rows.true_risk, rows.died)
        assert table.c_index[sex] == pytest.approx(expected)
    assert table.columns.tolist() == ["c_index", "auc_1y", "auc_2y", "auc_3y"]
    assert summary_figure(test, score) == pytest.approx(table.sum().sum() / 8)


def lead_over_age(rows):
    scores = {"truth": rows.true_risk, "age": rows.age}
    return paired_bootstrap(concordance_within_sex, rows, scores, seed=0).lead("truth", "age")


def test_repeating_a_residents_rows_does_not_narrow_the_interval():
    rows = simulate(500)
    assert lead_over_age(pd.concat([rows] * 3)) == pytest.approx(lead_over_age(rows))


def test_the_interval_is_as_wide_as_fresh_cohorts_vary():
    cohorts = [simulate(500, seed) for seed in range(60)]
    leads = [
        concordance_within_sex(rows, rows.true_risk.to_numpy())
        - concordance_within_sex(rows, rows.age.to_numpy())
        for rows in cohorts
    ]
    interval = lead_over_age(cohorts[0])
    assert interval.high - interval.estimate == pytest.approx(1.96 * np.std(leads), rel=0.3)
