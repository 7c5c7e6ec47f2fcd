"""Why a score is what it is, and how sure."""

from datetime import date

import pandas as pd
import pytest

from tests.night.labs import labs
from tests.stories import Site
from tgage_jobs.feeds.synthetic import NO_EFFECT, Truth
from tgage_jobs.feeds.synthetic.physiology import TRAITS
from tgage_jobs.jobs.score import score
from tgage_jobs.jobs.starter import install_starters


def drivers_of(site, name):
    rows = site.rows(
        "SELECT * FROM tgage.score_drivers WHERE is_primary AND resident_id = %s", name
    )
    return rows.set_index("measure").sort_values("years", ascending=False)


def largest_gap(site):
    years = (
        site.view("score_drivers").reset_index(drop=True).groupby(["resident_id", "clock"]).years
    )
    scores = site.view("clock_scores").set_index(["resident_id", "clock"])
    return (years.sum() - scores.age_acceleration).abs().max(skipna=False)


@pytest.fixture(scope="module")
def scored(new_database, operator_url, operator):
    site = Site(new_database(like=operator_url))
    with site.connection:
        score(site.warehouse, operator.as_of)
        yield site


def test_the_drivers_of_every_clock_add_up(scored):
    assert set(scored.view("clock_scores").clock) == {"tgage", "tgage_plus", "phenoage"}
    assert largest_gap(scored) < 0.005
    drivers = scored.view("score_drivers").query("is_primary")
    remainder = drivers.years[drivers.measure == "remainder"]
    assert remainder.abs().median() < 0.15 * scored.view("current_scores").age_acceleration.std()


def test_a_planted_decline_is_the_top_driver_and_idle_measures_get_little(scored, operator):
    drivers = scored.view("score_drivers").query("is_primary")
    top = drivers.sort_values("years").groupby(level=0).measure.last()
    onset = Truth(operator).residents().decline_onset
    declining = top[onset[top.index] < pd.Timestamp(operator.as_of) - pd.Timedelta(days=210)]
    moved = ("bmi", "weight", *(name for name, trait in TRAITS.items() if trait.decline))
    typical = drivers.years.abs().groupby(drivers.measure.to_numpy()).median()
    assert len(declining) > 50
    assert declining.str.startswith(moved).mean() > 0.85
    assert typical[list(NO_EFFECT)].mean() < 0.15 * typical["pulse"]


def test_the_one_abnormal_measure_is_the_top_driver(site, night):
    planted = {"pulse": 100, "sbp": 95}
    for measure, value in planted.items():
        site.resident(measure)
        site.vitals(measure, **{measure: value})
        labs(site, measure, on="2024-01-20")
    night()
    for measure, value in planted.items():
        drivers = drivers_of(site, measure)
        assert (drivers.index[0], drivers.value.iloc[0]) == (measure, value)
    hemoglobin = drivers.loc["hemoglobin", ["value", "unit", "observed_on", "label"]]
    assert list(hemoglobin) == [12.3, "g/dL", date(2024, 1, 20), "Hemoglobin"]


def test_a_range_widens_with_what_is_missing_and_is_empty_with_nothing_missing(site, night):
    panels = {"full": ("hematology", "chemistry"), "half": ("hematology",), "bare": ()}
    for name, drawn in panels.items():
        site.resident(name)
        site.vitals(name)
        labs(site, name, on="2024-02-20", panels=drawn)
    night()
    for view in ("current_scores", "score_history"):
        scores = site.view(view).query("clock == 'tgage_plus'")
        low, high = scores.biological_age_low, scores.biological_age_high
        assert pd.isna([low["full"], high["full"]]).all()
        assert 0 < (high - low)["half"] < (high - low)["bare"]
        assert low["bare"] < scores.biological_age["bare"] < high["bare"]
        assert scores.lab_age_days.fillna(-1).to_dict() == {"full": 10, "half": 10, "bare": -1}


def test_drivers_are_written_only_when_something_behind_them_changed(site, night):
    site.wing("elm", 3)
    labs(site, "elm01")
    night()
    versions = "SELECT resident_id, clock, xmin::text FROM tgage_store.drivers"
    before = site.rows(versions)
    labs(site, "elm01", on="2024-03-02")  # The same results again: only their dates change.
    assert night("2024-03-03").counts["computed"] <= 3  # PhenoAge asks again for the unscored.
    assert set(site.rows(versions).merge(before).resident_id) == {"elm00", "elm02"}
    assert drivers_of(site, "elm01").observed_on["rdw"] == date(2024, 3, 2)
    assert site.view("current_scores").lab_age_days["elm01"] == 1


def test_drivers_and_ranges_depend_on_neither_the_batch_nor_what_is_stored(site, night):
    site.resident("ada")
    site.vitals("ada", pulse=91)
    night()
    alone = site.view("score_drivers"), site.view("clock_scores")
    site.wing("elm", 12)
    site.execute("DELETE FROM tgage_store.score")
    night()
    pd.testing.assert_frame_equal(site.view("score_drivers").loc[["ada"]], alone[0])
    pd.testing.assert_frame_equal(site.view("clock_scores").loc[["ada"]], alone[1])


def test_the_starter_gives_drivers_and_ranges(mirror):
    mirror.warehouse.migrate()
    mirror.resident("ada", born="1950-01-01")
    mirror.vitals("ada")
    labs(mirror, "ada", panels=("hematology",), rdw=19)
    install_starters(mirror.warehouse)
    score(mirror.warehouse, date(2024, 3, 1))
    ada = mirror.view("current_scores").loc["ada"]
    assert ada.biological_age_low < ada.biological_age < ada.biological_age_high
    assert drivers_of(mirror, "ada").index[0] == "rdw"
    assert largest_gap(mirror) < 0.005
