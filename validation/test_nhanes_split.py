"""People of 60 and over: trained on admissions before 2007, tested on the complete ones after."""

from datetime import date

import numpy as np
import pytest

from tgage_jobs.catalogue import PAPER_MEASURES
from tgage_jobs.clocks.interface import Runtime
from tgage_jobs.clocks.mrdt import fit_mrdt
from tgage_jobs.clocks.registry import fit_clock
from tgage_jobs.evaluation.discrimination import cox_scores, summary_figure
from tgage_jobs.evaluation.split import split_by_admission
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.cohort import extract_cohort
from tgage_jobs.warehouse.servers import Warehouse

TEST_FROM = date(2007, 1, 1)


@pytest.fixture(scope="module")
def cohort(nhanes_url):
    settings = load_settings(database_url=nhanes_url, min_age=60, landmark_days=0)
    return extract_cohort(Warehouse(settings), date(2019, 12, 31))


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


def test_tgage_discriminates_on_later_admissions(cohort, mrdt):
    training, test = split_by_admission(cohort.rows, TEST_FROM)
    test, figures = complete(test), []
    for seed in range(3):
        clock = fit_clock(
            "tgage", training, mrdt, backbone="hazard_net", seed=seed, runtime=Runtime()
        ).clock
        ages = clock.score(training).biological_age.dropna()
        scores = cox_scores(training.loc[ages.index], ages, test, clock.score(test).biological_age)
        figures.append(summary_figure(test, scores))
    print(mrdt, figures)
    assert np.mean(figures) >= 0.785
