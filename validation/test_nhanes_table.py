"""NHANES as a researcher's table, and the starter that was fitted on it."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.stories import Site
from tgage_jobs import starter
from tgage_jobs.catalogue import MEASURES, PAPER_MEASURES
from tgage_jobs.evaluation.metrics import concordance_within_sex
from tgage_jobs.feeds.table.options import TableOptions
from tgage_jobs.jobs.build_starter import build_starters
from tgage_jobs.jobs.load_table import load_table
from tgage_jobs.jobs.operate import list_models
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.score_table import score_table
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.servers import Warehouse

# The factors are a laboratory's, written out here so that the catalogue's are put to the test.
SI = {
    "hemoglobin": ("Hb (g/L)", 10),
    "hematocrit": ("Hct (L/L)", 0.01),
    "mchc": ("MCHC (g/L)", 10),
    "bun": ("Urea (mmol/L)", 0.357),
    "creatinine": ("Creatinine (µmol/L)", 88.4),
    "calcium": ("Calcium (mmol/L)", 0.2495),
    "bilirubin": ("Total bilirubin (umol/L)", 17.1),
    "total_protein": ("Total protein (g/L)", 10),
    "glucose": ("Glucose (mmol/L)", 0.05551),
}


@pytest.fixture(scope="module")
def survey(shared):
    people = pd.read_parquet(shared / "data/nhanes/wide.parquet")
    return people[people.permth_exm.notna()].reset_index(drop=True)


@pytest.fixture
def scores(database_url, tmp_path):
    def score(table, **how):
        table.to_csv(tmp_path / "in.csv", index=False, **how)
        warehouse = Warehouse(load_settings(database_url=database_url))
        files = tmp_path / "in.csv", tmp_path / "out.parquet"
        score_table(warehouse, *files, TableOptions(us_units=True), clock="tgage")
        return pd.read_parquet(files[1])

    return score


def test_si_units_and_decimal_commas_give_the_same_ages(survey, scores):
    # The starter's own ages. A healthy 20-year-old can come out below zero, which is withheld.
    us = survey.loc[survey.age >= 40, ["age", "sex", *PAPER_MEASURES]].sample(3_000, random_state=0)
    si = us.assign(**{name: us[name] * factor for name, (_, factor) in SI.items()})
    si = si.rename(columns={name: header for name, (header, _) in SI.items()})
    ages = scores(us).biological_age
    assert ages.count() > 2_900
    np.testing.assert_allclose(scores(si, sep=";", decimal=",").biological_age, ages, atol=0.05)


def test_the_starter_ranks_people_older_than_any_it_was_fitted_on(survey, scores):
    oldest = survey[survey.age == 85].reset_index(drop=True)
    found = scores(oldest[["age", "sex", *PAPER_MEASURES]])
    scored = found.reason.isna()
    assert found.beyond_training[scored].all()
    outcomes = oldest.assign(time=oldest.permth_exm / 12 + 0.01, died=oldest.mortstat == 1)
    c_index = concordance_within_sex(outcomes[scored], found.age_acceleration[scored].to_numpy())
    print(f"Aged 85 and over: {scored.sum()} scored, C-index {c_index:.3f},", end=" ")
    print(f"median acceleration {found.age_acceleration.median():.1f}")
    assert c_index > 0.58


def test_a_table_with_time_and_event_fits_a_clock(survey, database_url, tmp_path):
    older = survey[(survey.age >= 60) & (survey.cycle_start < 2007)]
    headers = {name: f"{name} ({MEASURES[name].unit})" for name in PAPER_MEASURES}
    headers |= {"permth_exm": "Follow-up (months)", "mortstat": "Died"}
    table = older[["seqn", "age", "sex", *headers]].rename(columns=headers)
    table.to_parquet(tmp_path / "cohort.parquet")
    warehouse = Warehouse(load_settings(database_url=database_url, landmark_days=0))
    warehouse.migrate()
    load_table(warehouse, tmp_path / "cohort.parquet", TableOptions())
    run = refit(warehouse, date(2024, 1, 1), "tgage", "hazard_net")
    assert run.status == "succeeded", run.message
    [model] = list_models(warehouse)
    assert model.record["cohort"]["deaths"] == older.mortstat.sum()
    assert model.record["mrdt"] == pytest.approx({"F": 6.41, "M": 7.36}, abs=0.3)


def test_the_packaged_starter_is_what_its_command_builds(new_database, nhanes_url, tmp_path):
    site = Site(new_database(like=nhanes_url))
    with site.connection:
        built = build_starters(site.warehouse, tmp_path, None)
    assert built
    for model in built:
        packaged, fresh = starter.read(model.clock), starter.read(model.clock, tmp_path)
        assert packaged.record["cohort"] == fresh.record["cohort"]
        assert packaged.stored.arrays.keys() == fresh.stored.arrays.keys()
        assert packaged.record["c_index"] == pytest.approx(fresh.record["c_index"], abs=0.002)
