"""The primary clock and PhenoAge in a refit and a night, on the synthetic operator."""

import numpy as np
import pandas as pd
import pytest

from tests.stories import Site
from tgage_jobs.feeds.synthetic import Truth
from tgage_jobs.jobs.operate import list_models
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.score import score


@pytest.fixture(scope="module")
def scored(new_database, operator_url, operator):
    site = Site(new_database(like=operator_url))
    with site.connection:
        assert score(site.warehouse, operator.as_of).status == "succeeded"
        yield site


@pytest.fixture(scope="module")
def scores(scored, operator):
    rows = scored.rows(
        "SELECT score.*, encounter.admitted_on FROM tgage.current_scores AS score"
        " JOIN ehr.encounter USING (encounter_id)"
    )
    return rows.join(Truth(operator).at(rows.resident_id, operator.as_of).add_prefix("true_"))


def test_the_whole_record_is_primary_and_its_years_are_true_years(scores):
    hazard_ratio = np.log1p(-scores.true_risk_3y) / np.log1p(-scores.true_reference_risk_3y)
    true = np.log2(hazard_ratio) * scores.sex.map(Truth.mrdt)
    assert set(scores.clock) == {"tgage_plus"}
    assert scores.age_acceleration.corr(true) > 0.8
    assert np.polyfit(scores.age_acceleration, true, 1)[0] == pytest.approx(1, abs=0.2)


def test_risks_hold_for_residents_of_over_two_years_standing(scores, operator):
    days = (pd.Timestamp(operator.as_of) - pd.to_datetime(scores.admitted_on)).dt.days
    settled = scores[days > 730]
    assert len(settled) > 200
    for risk in ("risk_1y", "risk_3y"):
        assert settled[risk].mean() == pytest.approx(settled[f"true_{risk}"].mean(), rel=0.15)


def test_losing_weight_raises_the_score_beyond_being_as_light_all_along(site, operator):
    for name, kilos in {"steady": (70, 70), "light": (62, 62), "losing": (70, 62)}.items():
        site.resident(name, admitted="2022-01-10")
        site.observe(name, "height", "160", "cm", on="2022-01-10")
        for day, weight in zip(
            ["2023-06-01", "2023-09-01", "2023-12-20"], [kilos[0], *kilos], strict=True
        ):
            site.vitals(name, on=day, weight=weight, bmi=round(weight / 1.6**2, 1))
    score(site.warehouse, operator.as_of)
    years = site.view("current_scores").age_acceleration
    assert years.losing > max(years.light, years.steady) + 1


def test_phenoage_scores_who_has_its_labs_and_is_stored_once(scored, operator):
    ages = scored.rows("SELECT * FROM tgage.clock_scores WHERE clock = 'phenoage'")
    assert len(ages) > 20
    assert ages.biological_age.corr(ages.chronological_age) > 0.5
    assert refit(scored.warehouse, operator.as_of, "phenoage").status == "succeeded"
    assert [m.status for m in list_models(scored.warehouse) if m.clock == "phenoage"] == ["active"]
