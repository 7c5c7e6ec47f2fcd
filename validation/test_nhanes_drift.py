"""NHANES changed instruments for RDW in 2013, and for ALP, AST and chloride in 2017."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.stories import Site
from tgage_jobs.catalogue import MEASURES
from tgage_jobs.drift.measures import compare
from tgage_jobs.drift.reference import fit_references
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.score import score
from tgage_jobs.jobs.status import status
from tgage_jobs.terminal.summaries import print_status


@pytest.fixture(scope="module")
def survey(shared):
    wide = pd.read_parquet(shared / "data/nhanes/wide.parquet").query("examined")
    measures = wide.reindex(columns=list(MEASURES)).astype(float)
    return measures.join(wide[["age", "sex", "cycle_start"]]).assign(
        resident_id=wide.seqn, facility_id=(wide.seqn % 40).astype(str)
    )


def drifted(census, training):
    return compare(census, fit_references(training)).query("drifted")


@pytest.mark.parametrize(
    ("cycle", "changes"), [(2013, {"rdw": 1}), (2017, {"alp": 1, "ast": -1, "chloride": -1})]
)
def test_each_change_of_instrument_is_found_with_its_direction(survey, cycle, changes):
    found = drifted(survey[survey.cycle_start == cycle], survey[survey.cycle_start == cycle - 2])
    shifts = found[found.facility_id.isna() & (found.aspect == "level")].set_index("measure").effect
    assert np.sign(shifts).to_dict().items() >= changes.items()
    assert not {"pulse", "bmi", "height", "weight"} & set(found.measure)


@pytest.mark.parametrize("cycle", range(1999, 2019, 2))
def test_random_halves_of_a_cycle_are_quiet(survey, cycle):
    people = survey[survey.cycle_start == cycle]
    half = people.sample(frac=0.5, random_state=cycle)
    assert drifted(half, people.drop(half.index)).to_dict("records") == []


def test_a_model_of_2012_meets_the_new_rdw_and_its_deaths(new_database, nhanes_url, capsys):
    site = Site(new_database(like=nhanes_url))
    with site.connection:
        refit(site.warehouse, date(2012, 12, 31), backbone="hazard_net")
        for night in (date(2012, 12, 31), date(2014, 6, 30)):
            score(site.warehouse, night)
        drift = site.view("drift")
        print_status(status(site.warehouse))
    assert "rdw is +" in capsys.readouterr().out
    [deaths] = drift[drift.aspect == "deaths"].itertuples()
    assert not deaths.drifted
