"""age_gap on the TGAge paper's split: trained on admissions before 2007, tested on later ones."""

from datetime import date

import numpy as np
import pytest

from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.clocks.age_gap.adjustment import cox_on_age_and_gap
from tgage_jobs.clocks.age_gap.clock import MOST_OWED_TO_MISSING
from tgage_jobs.clocks.interface import Runtime
from tgage_jobs.clocks.registry import fit_clock
from tgage_jobs.evaluation.discrimination import summary_figure
from tgage_jobs.evaluation.split import is_complete, split_by_admission
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.cohort import extract_cohort
from tgage_jobs.warehouse.servers import Warehouse

HIDDEN = {
    "every lab": [name for name, each in INPUTS.items() if each.is_lab],
    "body size": ["height", "weight", "bmi", "waist"],
    "all but pulse and pressures": list(INPUTS.keys() - {"pulse", "sbp", "dbp"}),
}


@pytest.fixture(scope="module")
def fitted(nhanes_url):
    """The clock, and the test rows with all 24 measures that it scores."""
    settings = load_settings(database_url=nhanes_url, min_age=60, landmark_days=0)
    cohort = extract_cohort(Warehouse(settings), date(2019, 12, 31))
    training, test = split_by_admission(cohort.rows, date(2007, 1, 1))
    clock = fit_clock("age_gap", training, {}, backbone=None, seed=0, runtime=Runtime()).clock
    test = test.join(clock.score(test))
    print(f"Of {len(test):,} test rows, {test.reason.notna().mean():.1%} get no gap.")
    assert test.reason.notna().mean() < 0.2
    return clock, test[is_complete(test) & test.reason.isna()]


def test_it_leads_age(fitted):
    _, test = fitted
    figure, of_age = (
        summary_figure(test, test[name].to_numpy()) for name in ("biological_age", "age")
    )
    print(len(test), figure, of_age)
    assert figure > of_age + 0.03
    for _, own in test.groupby("sex"):
        gap = cox_on_age_and_gap(own, own.age_acceleration).loc["gap"]
        assert gap["coef"] > 0
        assert gap["p"] < 0.01


@pytest.mark.parametrize("sex", ["F", "M"])
@pytest.mark.parametrize("hidden", HIDDEN)
def test_a_thin_record_makes_few_look_old(fitted, hidden, sex):
    clock, test = fitted
    whole, model = test[test.sex == sex], clock.models[sex]
    thin = whole.assign(**dict.fromkeys(HIDDEN[hidden], np.nan))
    rise, is_scored = model.gaps(thin) - model.gaps(whole), clock.score(thin).reason.isna()
    print(f"{sex}, {hidden}: {rise.mean():+.2f} SD, and {1 - is_scored.mean():.0%} are withheld")
    # Of the mean rise, the part that reaches a reader.
    assert (rise * is_scored).mean() < MOST_OWED_TO_MISSING
