"""People of 60 and over: trained on admissions before 2007, tested on the complete ones after."""

from datetime import date
from functools import cache

import numpy as np
import pytest

from tgage_jobs.catalogue import PAPER_MEASURES
from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.clocks.calibration import first_spans, observed_over_expected
from tgage_jobs.clocks.candidates import fit_candidate
from tgage_jobs.clocks.interface import Runtime
from tgage_jobs.clocks.mrdt import fit_mrdt
from tgage_jobs.clocks.registry import fit_clock
from tgage_jobs.clocks.risk_clock import RISK_COLUMNS
from tgage_jobs.evaluation.discrimination import cox_scores, summary_figure
from tgage_jobs.evaluation.split import split_by_admission
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.cohort import extract_cohort
from tgage_jobs.warehouse.servers import Warehouse

TEST_FROM = date(2007, 1, 1)
CHEMISTRY = [name for name, each in INPUTS.items() if each.panel == "chemistry"]
LABS = [name for name, each in INPUTS.items() if each.is_lab]


@pytest.fixture(scope="module")
def warehouse(nhanes_url):
    return Warehouse(load_settings(database_url=nhanes_url, min_age=60, landmark_days=0))


@pytest.fixture(scope="module")
def cohort(warehouse):
    return extract_cohort(warehouse, date(2019, 12, 31))


@pytest.fixture(scope="module")
def known_in_2016(warehouse):
    return extract_cohort(warehouse, date(2016, 12, 31))


@pytest.fixture(scope="module")
def mrdt(cohort):
    return fit_mrdt(split_by_admission(cohort.encounters, TEST_FROM)[0])


def complete(rows):
    return rows.dropna(subset=list(PAPER_MEASURES))


def test_the_split_holds_the_expected_people(cohort):
    training, test = split_by_admission(cohort.rows, TEST_FROM)
    test = complete(test)
    # One more has all 24 in the survey, but with a diastolic pressure of 8, which we reject.
    assert (len(training), len(complete(training)), len(test)) == (6_469, 5_384, 4_968)
    assert (test.died & (test.time <= 3)).sum() == 334


def test_mrdt_matches_a_plain_cox_fit(mrdt):
    assert mrdt == pytest.approx({"F": 6.41, "M": 7.36}, abs=0.05)


@pytest.fixture(scope="module")
def judge(cohort, mrdt):
    """The test rows, and a function that gives a clock's Cox scores with some inputs hidden."""
    training, test = split_by_admission(cohort.rows, TEST_FROM)
    test = complete(test)

    @cache
    def fitted(name, seed):
        return fit_clock(name, training, mrdt, backbone="hazard_net", seed=seed, runtime=Runtime())

    def scores(name, hidden=(), seed=0):
        clock = fitted(name, seed).clock
        ages = clock.score(training).biological_age.dropna()
        tested = clock.score(test.assign(**dict.fromkeys(hidden, np.nan))).biological_age
        return cox_scores(training.loc[ages.index], ages, test, tested)

    return test, scores


def test_tgage_discriminates_whatever_the_seed(judge):
    test, scores = judge
    figures = [summary_figure(test, scores("tgage", seed=seed)) for seed in range(3)]
    print(figures)
    assert np.mean(figures) >= 0.785


# Each floor is 0.01 below the figure reached.
@pytest.mark.parametrize(
    ("name", "hidden", "floor"),
    [
        ("tgage", [], 0.783),
        ("tgage", CHEMISTRY, 0.762),
        ("tgage_plus", [], 0.808),
        ("tgage_plus", LABS, 0.776),
    ],
    ids=["tgage", "tgage without chemistry", "tgage_plus", "tgage_plus without labs"],
)
def test_clocks_discriminate_on_later_admissions(judge, name, hidden, floor):
    test, scores = judge
    figure = summary_figure(test, scores(name, hidden))
    print(f"{figure:.4f}")
    assert figure >= floor


@pytest.mark.parametrize("name", ["tgage", "tgage_plus"])
def test_risks_fitted_in_2016_hold_for_the_three_years_after(cohort, known_in_2016, name):
    clock = fit_candidate(
        name,
        known_in_2016.rows,
        fit_mrdt(known_in_2016.encounters),
        backbone="hazard_net",
        active=None,
        seed=0,
        runtime=Runtime(),
    ).clock
    rows = cohort.rows[cohort.rows.admitted_on.dt.year.isin([2015, 2016])]
    risks = clock.score(rows)[RISK_COLUMNS].dropna()
    ratio = observed_over_expected(first_spans(rows.loc[risks.index], years=3), risks.to_numpy())
    print(ratio)
    assert ratio["low"] < 1 < ratio["high"]
