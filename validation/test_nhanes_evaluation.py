"""`tgage evaluate` on the NHANES split, and its metrics beside scikit-survival's."""

import numpy as np
import pandas as pd
import pytest
from sksurv import metrics as reference
from sksurv.util import Surv

from tests.evaluation.cohorts import fully_measured, one_fold
from tests.terminal import Terminal
from tgage_jobs.evaluation.baselines import baseline_entry, baselines
from tgage_jobs.evaluation.baselines.lmage import LMAge
from tgage_jobs.evaluation.metrics import concordance, ipcw_auc
from tgage_jobs.evaluation.tables.calibration import brier


@pytest.fixture(scope="module")
def table(nhanes_url, tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    tgage = Terminal(database_url=nhanes_url, min_age=60, landmark_days=0)
    tgage("evaluate", "--test-from", "2007-01-01", "--complete-only", "--out", out)
    return lambda name: pd.read_csv(out / f"{name}.csv")


@pytest.mark.parametrize(
    ("model", "expected"),
    [("age", 0.704), ("pcage_10", 0.773), ("pcage_20", 0.783), ("linage", 0.783)],
)
def test_the_baselines_give_the_known_figures(table, model, expected):
    figures = table("discrimination").set_index("model").loc[model, "c_index":"auc_3y"]
    assert figures.mean(axis=None) == pytest.approx(expected, abs=0.005)
    assert table("summary").set_index("model").summary[model] == pytest.approx(
        figures.mean(axis=None), abs=1e-5
    )


def test_table_two_counts_the_split(table):
    sets = table("subsets").set_index("set")
    assert (sets.residents["Training"], sets.residents["Test"]) == (6_469, 4_968)
    assert sets.deaths_within_3y["Test"] == 334


def test_acceleration_goes_with_the_conditions_that_the_paper_found(table):
    found = table("conditions").query("significant and beta > 0").condition
    assert {"Congestive heart failure; nonhypertensive", "Deficiency and other anemia"} <= {*found}


@pytest.fixture(scope="module")
def survey(shared):
    """Those of 60 and over from 2007 on, scored by whole years of age, so that scores tie."""
    people = pd.read_parquet(shared / "data/nhanes/wide.parquet")
    people = people.query("age >= 60 and cycle_start >= 2007 and permth_exm > 0")
    died = people.mortstat.to_numpy() == 1
    # The two break a tie of a death with a censoring differently, so deaths go first.
    time = (people.permth_exm.to_numpy(float) - died / 2) / 12 + 1e-6
    return time, died, people.age.to_numpy(float)


def test_concordance_agrees_with_scikit_survival(survey):
    time, died, age = survey
    time = np.ceil(time * 12)
    expected = reference.concordance_index_censored(died, time, age)[0]
    assert concordance(time, died, age) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("years", [1, 2, 3])
def test_auc_and_brier_score_agree_with_scikit_survival(survey, years):
    time, died, age = survey
    outcomes, risk = Surv.from_arrays(died, time), 0.02 * years * 2 ** ((age - 70) / 7)
    [auc], _ = reference.cumulative_dynamic_auc(outcomes, outcomes, age, [years])
    _, [squared_error] = reference.brier_score(outcomes, outcomes, 1 - risk, [years])
    assert ipcw_auc(time, died, age, years) == pytest.approx(auc, abs=1e-9)
    assert brier(time, died, risk, years) == pytest.approx(squared_error, abs=1e-9)


def lmage_entry(encoder, rows):
    [lmage] = [each for each in baselines(encoder, "cpu") if each.name == "lmage"]
    return baseline_entry(lmage, one_fold(rows), seed=0, slow_too=True)


def test_lmage_learns_age_from_a_real_encoder():
    rows = fully_measured(320, level=0.2)
    # Numbers are hard for a small encoder. The word for sex is not.
    rows["age"] = np.where(rows.sex == "F", 90, 70) + rows.age / 10
    entry = lmage_entry("sentence-transformers/all-MiniLM-L6-v2", rows)
    assert entry.results is not None, entry.note
    assert entry.results.output.corr(rows.age) > 0.8


def test_lmage_takes_a_missing_measure_at_its_training_mean():
    training = fully_measured(100)
    predict = LMAge("sentence-transformers/all-MiniLM-L6-v2", "cpu").fit(training, seed=0)
    missing, at_mean = (training[:5].assign(rdw=rdw) for rdw in (np.nan, training.rdw.mean()))
    assert predict(missing).tolist() == predict(at_mean).tolist()


def test_lmage_without_its_encoder_says_why(tmp_path):
    entry = lmage_entry(str(tmp_path), fully_measured(320, level=0.2))
    assert entry.results is None
    assert "TGAGE_LMAGE_ENCODER" in entry.note
