"""Ranges and drivers on NHANES's people of 60 and over, judged on complete rows that no fit saw."""

from datetime import date

import numpy as np
import pytest

from tgage_jobs.catalogue import PAPER_MEASURES
from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.clocks.holdout import held_out
from tgage_jobs.clocks.interface import Runtime
from tgage_jobs.clocks.mrdt import fit_mrdt
from tgage_jobs.clocks.registry import fit_clock
from tgage_jobs.evaluation.split import split_by_admission
from tgage_jobs.explaining.explainer import explained
from tgage_jobs.explaining.ranges import RATE
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.cohort import extract_cohort
from tgage_jobs.warehouse.servers import Warehouse

HIDDEN = {
    "blood count": lambda each: each.panel == "hematology",
    "chemistry": lambda each: each.panel == "chemistry",
    "both": lambda each: each.panel in ("hematology", "chemistry"),
    "every lab": lambda each: each.is_lab,
    "vitals": lambda each: each.panel == "vitals",
}
CLOCKS = ["tgage", "tgage_plus"]


@pytest.fixture(scope="module")
def cohort(nhanes_url):
    settings = load_settings(database_url=nhanes_url, min_age=60, landmark_days=0)
    return extract_cohort(Warehouse(settings), date(2019, 12, 31))


@pytest.fixture(scope="module", params=CLOCKS)
def as_a_refit_does(request, cohort):
    is_held = held_out(cohort.rows.resident_id)
    return fitted(request.param, cohort.rows[~is_held]), complete(cohort.rows[is_held])


def fitted(name, training):
    candidate = fit_clock(
        name, training, fit_mrdt(training), backbone="hazard_net", seed=0, runtime=Runtime()
    )
    return explained(candidate, training, seed=0).clock


def complete(rows):
    return rows.dropna(subset=list(PAPER_MEASURES))


def share_held(clock, whole, hidden):
    gapped = whole.assign(**{name: np.nan for name, each in INPUTS.items() if HIDDEN[hidden](each)})
    accelerations = clock.score(gapped).age_acceleration.to_numpy()
    low, high = clock.explainer.ranges.around(gapped, accelerations).T
    moved = clock.score(whole).age_acceleration.to_numpy() - accelerations
    held = np.mean((low <= moved) & (moved <= high))
    width = np.median(high - low)
    print(f"{clock.name}, {hidden}: {held:.1%} of {len(whole)} held, {width:.1f} years wide")
    return held


@pytest.mark.parametrize("hidden", HIDDEN)
def test_the_range_holds_the_full_panel_score_at_its_rate(as_a_refit_does, hidden):
    assert share_held(*as_a_refit_does, hidden) == pytest.approx(RATE, abs=0.05)


@pytest.mark.parametrize("name", CLOCKS)
def test_the_rate_outlasts_a_decade_and_a_change_of_instruments(cohort, name):
    training, later = split_by_admission(cohort.rows, date(2007, 1, 1))
    clock = fitted(name, training)
    shares = [share_held(clock, complete(later), hidden) for hidden in HIDDEN]
    assert np.mean(shares) == pytest.approx(RATE, abs=0.05)


def test_drivers_leave_little_to_the_remainder(as_a_refit_does):
    clock, rows = as_a_refit_does
    accelerations = clock.score(rows).age_acceleration
    remainder = accelerations - clock.explainer.curves.years(rows).sum(axis=1)
    print(f"{clock.name}: median {remainder.abs().median():.2f}, SD {accelerations.std():.1f}")
    assert remainder.abs().median() < 0.2 * accelerations.std()
