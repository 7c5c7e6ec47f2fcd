"""What stops a facility, and what does not."""

import json
from datetime import date

import pandas as pd
import pytest

from tgage_jobs.errors import TGAgeError
from tgage_jobs.jobs.operate import accept
from tgage_jobs.jobs.score import score
from tgage_jobs.resources import EXPECTATIONS_DIR


@pytest.fixture
def two_facilities(site, night):
    site.wing("elm", 12, weight=70)
    site.wing("oak", 12, weight=70)
    assert night("2024-03-01").status == "succeeded"


def held(site):
    facilities = site.view("facilities").dropna(subset="held_reason")
    return dict(zip(facilities.facility_id, facilities.held_reason, strict=True))


def halve_elms_feed(site):
    site.execute(
        "DELETE FROM ehr.observation WHERE observation_id IN (SELECT observation_id FROM"
        " (SELECT observation_id, row_number() OVER (ORDER BY observation_id) AS n"
        " FROM ehr.observation WHERE resident_id LIKE 'elm%') AS numbered WHERE n % 2 = 0)"
    )


@pytest.mark.usefixtures("two_facilities")
class TestAgainstTheLastAcceptedNight:
    def test_a_feed_that_halves_stays_held_until_it_is_accepted(self, site, night):
        halve_elms_feed(site)
        run = night("2024-03-02")
        assert run.status == "held"
        assert "elm is held: all readings: 30 are left of the 60 rows" in run.message
        assert night("2024-03-02").status == night("2024-03-04").status == "held"
        facilities = site.view("facilities").set_index("facility_id")
        assert facilities.days_held.to_dict() == {"elm": 3, "oak": 0}
        assert facilities.last_published.tolist() == [date(2024, 3, 1), date(2024, 3, 4)]

        accept(site.warehouse, "elm", "Rows of a test chart were purged")
        assert night("2024-03-04").status == "succeeded"
        assert not site.view("current_scores").stale.any()
        assert site.view("acceptances").reason.tolist() == ["Rows of a test chart were purged"]

    def test_accepting_one_loss_does_not_excuse_the_next(self, site, night):
        halve_elms_feed(site)
        night("2024-03-02")
        accept(site.warehouse, "elm", "Real")
        halve_elms_feed(site)
        assert night("2024-03-03").status == "held"

    def test_a_mended_feed_publishes_by_itself(self, site, night):
        site.execute("CREATE TABLE backup AS TABLE ehr.observation")
        halve_elms_feed(site)
        night("2024-03-02")
        site.execute("TRUNCATE ehr.observation; INSERT INTO ehr.observation TABLE backup")
        assert night("2024-03-03").status == "succeeded"
        with pytest.raises(TGAgeError, match="not held"):
            accept(site.warehouse, "elm", "Too late")

    def test_a_held_facility_still_publishes_its_census(self, site, night):
        before = site.view("current_scores")
        halve_elms_feed(site)
        site.discharge("elm00", "2024-03-20")
        site.execute("UPDATE ehr.resident SET death_date='2024-03-20' WHERE resident_id='elm01'")
        site.resident("newcomer", admitted="2024-03-20")
        site.vitals("newcomer", on="2024-03-20")
        night("2024-03-20")

        scores = site.view("current_scores")
        elm, oak = (scores[scores.facility_id == name] for name in ("elm", "oak"))
        assert elm.stale.all()
        assert not oak.stale.any()
        assert list(elm.index) == [f"elm{number:02}" for number in range(2, 12)]
        pd.testing.assert_frame_equal(elm.assign(stale=False), before.loc[elm.index])
        assert "held" in site.view("unscored").reason["newcomer"]

    def test_a_census_that_lost_its_rows_is_not_published(self, site, night):
        site.execute("DELETE FROM ehr.encounter WHERE facility_id = 'elm'")
        night("2024-03-02")
        assert "12 of 12 residents vanished" in held(site)["elm"]
        assert site.view("current_scores").stale.sum() == 12

    def test_a_closed_wing_is_held_but_its_leavers_drop_out(self, site, night):
        for number in range(6):
            site.discharge(f"elm{number:02}", "2024-03-02")
        night("2024-03-02")
        assert held(site) == {"elm": "the census fell from 12 to 6"}
        assert site.view("current_scores").stale.sum() == 6
        accept(site.warehouse, "elm", "The east wing closed")
        assert night("2024-03-03").status == "succeeded"

    def test_a_feed_loaded_twice_is_held(self, site, night):
        site.execute(
            "INSERT INTO ehr.encounter SELECT * FROM ehr.encounter WHERE facility_id='elm'"
        )
        night("2024-03-02")
        assert held(site) == {"elm": "12 of 12 residents have a repeated resident or encounter id"}

    def test_pounds_under_the_label_of_kilograms_are_caught_within_days(self, site, night):
        statuses = []
        for number in range(4):
            day = f"2024-03-{number + 2:02}"
            site.observe(f"elm{number:02}", "weight", "154", "kg", on=day)
            statuses.append(night(day).status)
        assert statuses == ["succeeded", "succeeded", "held", "held"]
        assert "weight: the value jumped" in held(site)["elm"]
        accept(site.warehouse, "elm", "Real")
        assert night("2024-03-06").status == night("2024-03-07").status == "succeeded"

    def test_old_rows_rewritten_in_another_unit_are_caught(self, site, night):
        site.execute(
            "UPDATE ehr.observation SET value = '154' WHERE code = 'weight' AND resident_id < 'f'"
        )
        night("2024-03-02")
        assert list(held(site)) == ["elm"]

    def test_a_unit_that_nobody_knows_is_caught(self, site, night):
        for number in range(6):
            site.observe(f"elm{number:02}", "weight", "11", "stone", on="2024-03-02")
        night("2024-03-02")
        assert "weight: the newest reading is unusable for 6 of the last 8" in held(site)["elm"]
        assert len(site.view("quarantine")) == 6

    def test_scores_that_all_move_at_once_are_held(self, site, night):
        for number in range(12):
            site.vitals(f"elm{number:02}", on="2024-03-02", pulse=115, sbp=90, bmi=18, hemoglobin=8)
        night("2024-03-02")
        assert "the typical resident moved +" in held(site)["elm"]

    def test_a_night_that_fails_leaves_the_scores_marked_stale(self, site, night):
        site.execute("TRUNCATE ehr.encounter")
        with pytest.raises(TGAgeError, match="the encounter table is empty"):
            night("2024-03-02")
        assert site.view("current_scores").stale.tolist() == [True] * 24
        assert site.view("runs").status.iloc[-1] == "failed"


def test_a_daily_feed_that_stops_is_held_on_the_fourth_day(site, night):
    names = site.wing("elm", 3, on="2024-02-10")
    for day in pd.date_range("2024-02-11", "2024-03-01").astype(str):
        for name in names:
            site.observe(name, "pulse", "70", on=day)
    assert night("2024-03-01").status == night("2024-03-04").status == "succeeded"
    night("2024-03-05")
    assert held(site) == {
        "elm": "no new vitals for 4 days, where up to 3 would be usual"
        " (the last here was on 2024-03-01)"
    }


def test_labs_that_stop_are_held_though_vitals_go_on(site, night):
    names = site.wing("elm", 2, on="2024-01-10")
    for day in pd.date_range("2024-01-10", "2024-05-01", freq="7D").astype(str):
        for name in names:
            site.observe(name, "pulse", "70", on=day)
            if day < "2024-04":
                site.observe(name, "sodium", "140", on=day)
    assert night("2024-04-01").status == "succeeded"
    night("2024-05-01")
    assert held(site)["elm"].startswith("no new labs for 35 days")


def test_being_small_stops_nobody(site, night):
    site.wing("elm", 3, weight=70)
    for day in pd.date_range("2024-02-01", "2024-03-01").astype(str):
        site.observe("elm00", "glucose", "150", "mg/dL", on=day)
    site.wing("oak", 1)
    night("2024-03-01")
    site.discharge("elm00", "2024-03-02")  # With her go most of the facility's rows.
    site.discharge("oak00", "2024-03-02")
    site.observe("elm01", "weight", "154", "kg", on="2024-03-02")
    site.observe("elm02", "weight", "heavy", "kg", on="2024-03-02")
    assert night("2024-03-02").status == night("2024-03-30").status == "succeeded"


def test_a_first_night_takes_a_facility_as_it_finds_it(site, night):
    for name in site.wing("elm", 8):
        site.observe(name, "rdw", "44.2", "fL")
    assert night("2024-03-01").status == night("2024-03-02").status == "succeeded"


def test_a_months_nights_of_a_sound_operator_hold_nothing(operator_site):
    for day in (1, 2, 3, 10, 20, 31):
        run = score(operator_site.warehouse, date(2023, 12, day))
        assert (run.status, run.message) == ("succeeded", None)


class TestASitesOwnSuite:
    @pytest.fixture
    def edit(self, site, tmp_path):
        def write(name, **kwargs):
            suite = json.loads((EXPECTATIONS_DIR / f"{name}.json").read_text())
            suite["expectations"][1]["kwargs"] |= kwargs
            (tmp_path / name).parent.mkdir()
            (tmp_path / f"{name}.json").write_text(json.dumps(suite))
            site.settings["expectations_dir"] = tmp_path

        return write

    def test_withholds_one_score_without_holding_the_facility(self, site, night, edit):
        site.wing("elm", 3)
        site.resident("young", born="1990-01-01")
        site.vitals("young")
        edit("scores/residents", min_value=55)
        assert night().status == "succeeded"
        assert site.view("unscored").reason.to_dict() == {
            "young": "withheld: the score is beyond what can be believed"
        }

    def test_holds_a_facility_whose_scores_mostly_fail(self, site, night, edit):
        site.wing("elm", 3)
        edit("scores/residents", max_value=30)
        assert "3 of 3 scores failed" in night().message
        assert len(site.view("unscored")) == 3

    def test_an_expectation_that_crashes_is_not_taken_for_bad_data(self, site, night, edit):
        site.wing("elm", 3)
        edit("mirror/census", column="no_such_column")
        with pytest.raises(TGAgeError, match="could not run on no_such_column"):
            night()
        assert held(site) == {}


@pytest.mark.parametrize(
    ("relation", "feed", "entry"),
    [
        ("diagnosis", "diagnoses", {"icd10": "I50.9", "recorded_on": "2024-01-10"}),
        ("medication", "medications", {"drug_class": "antidiabetic", "started_on": "2024-01-10"}),
        ("transfer", "transfers", {"kind": "hospital", "transferred_on": "2024-01-20"}),
    ],
)
def test_a_history_feed_that_empties_holds_the_facility(site, night, relation, feed, entry):
    for name in site.wing("elm", 6):
        site.insert(relation, resident_id=name, **entry)
    assert night().status == "succeeded"
    site.execute(f"TRUNCATE ehr.{relation}")
    run = night("2024-03-02")
    assert run.status == "held"
    assert f"{feed}: 0 are left" in run.message
