"""Who is listed, and what is written."""

from datetime import date, timedelta

import pandas as pd
import pytest

from tgage_jobs.errors import TGAgeError
from tgage_jobs.jobs.score import score

SCORE = ["biological_age", "age_acceleration", "risk_1y", "risk_3y", "n_measured", "basis"]


def row_versions(site):
    return site.rows(
        "SELECT resident_id, xmin::text, 'score' AS kind FROM tgage_store.score UNION ALL"
        " SELECT resident_id, xmin::text, 'residence' FROM tgage_store.residence UNION ALL"
        " SELECT resident_id, xmin::text, 'quarantine' FROM tgage_store.quarantine"
    )


def test_everyone_in_residence_is_scored_or_told_why_not(site, night):
    scored = site.wing("elm", 20)
    site.resident("unmeasured")
    site.resident("child", born="2012-01-01")
    site.resident("no sex", sex="U")
    site.resident("no birth date", born=None)
    site.resident("placeholder birth date", born="1900-01-01")
    site.stay("no record", "2024-01-10")
    site.resident("two records")
    site.insert("resident", resident_id="two records", birth_date="1950-01-01", sex="F")
    site.resident("no facility", facility=None)
    site.stay("elm00", "2024-02-10", facility="oak")
    assert night().status == "succeeded"
    assert sorted(site.view("current_scores").index) == scored
    assert site.view("unscored").reason.to_dict() == {
        "unmeasured": "fewer than 3 measures",
        "no facility": "fewer than 3 measures",
        "child": "younger than 18",
        "no sex": "sex is not recorded as female or male",
        "no birth date": "no birth date",
        "placeholder birth date": "the birth date is not believable",
        "no record": "no row in the resident table",
        "two records": "two resident rows disagree on birth date or sex",
    }


def test_a_score_adds_up_and_carries_the_name_and_room(site, night):
    site.resident("ada", display_name='Resident "1",\n=2')
    site.vitals("ada")
    site.execute("UPDATE ehr.encounter SET room = ''")
    night()
    ada = site.view("current_scores").loc["ada"]
    assert ada.biological_age == pytest.approx(ada.chronological_age + ada.age_acceleration)
    assert 0 < ada.risk_1y < ada.risk_2y < ada.risk_3y < 1
    assert (ada.chronological_age, ada.basis, ada.stale) == (83.92, "vitals_only", False)
    assert (ada.display_name, ada.room) == ('Resident "1",\n=2', "")


def test_a_facility_where_nobody_can_be_scored_still_publishes(site, night):
    site.resident("ada")
    site.insert("facility", facility_id="empty", name="Not open yet")
    assert night().status == night("2024-03-02").status == "succeeded"
    assert list(site.view("unscored").index) == ["ada"]
    assert night("2024-03-02", only=["empty"]).counts["in_residence"] == 0


def test_late_corrected_and_deleted_rows_need_no_special_case(site, night):
    site.wing("elm", 4)
    site.observe("elm02", "hemoglobin", "8", "g/dL", observation_id="wrong chart")
    night()
    before = site.view("current_scores")
    site.observe("elm00", "hemoglobin", "8", "g/dL", on="2023-12-01")
    site.execute("UPDATE ehr.observation SET value = '120' WHERE value = '63'")
    site.execute("DELETE FROM ehr.observation WHERE observation_id = 'wrong chart'")
    night()
    moved = site.view("current_scores").biological_age != before.biological_age
    assert moved.tolist() == [True, True, True, False]


def test_only_changed_input_is_run_through_the_model_and_written(site, night):
    site.wing("elm", 5)
    site.observe("elm01", "potassium", "hemolyzed")
    night("2024-03-01")
    before = row_versions(site)
    site.vitals("elm03", on="2024-03-02", pulse=110)
    run = night("2024-03-02")
    assert run.counts["computed"] == 2  # PhenoAge does not read the pulse.
    rewritten = pd.concat([before, row_versions(site)]).drop_duplicates(keep=False)
    assert set(rewritten.resident_id) == {"elm03"}
    assert set(site.view("current_scores").as_of) == {date(2024, 3, 2)}
    assert night("2024-03-15").counts["computed"] == 5 * 2  # A month older.


def test_a_rerun_and_a_run_with_no_stored_scores_give_the_same_scores(site, night):
    site.wing("elm", 5)
    night("2024-02-20")
    site.vitals("elm01", on="2024-02-25", pulse=99)
    night()
    incremental = site.view("clock_scores")
    assert night().counts["history_rows"] == 0
    pd.testing.assert_frame_equal(site.view("clock_scores"), incremental)
    site.execute("TRUNCATE tgage_store.facility CASCADE")
    night()
    pd.testing.assert_frame_equal(site.view("clock_scores"), incremental)


def test_a_score_does_not_depend_on_who_else_is_in_the_batch(site, night):
    site.wing("oak", 1, hemoglobin=9.5)
    night()
    alone = site.view("current_scores").loc["oak00", SCORE]
    site.wing("elm", 30)
    site.execute("TRUNCATE tgage_store.facility CASCADE")
    night()
    assert site.view("current_scores").loc["oak00", SCORE].equals(alone)


def test_leavers_and_the_dead_drop_out_and_movers_are_listed_once(site, night):
    site.wing("elm", 4)
    site.wing("oak", 1)
    night()
    site.discharge("elm00", "2024-03-02")
    site.execute("UPDATE ehr.resident SET death_date = '2024-03-02' WHERE resident_id = 'elm01'")
    site.stay("elm02", "2024-03-02", facility="oak")
    night("2024-03-02", only=["oak"])
    assert site.view("current_scores").facility_id["elm02"] == "oak"
    night("2024-03-02")
    listed = site.view("current_scores").facility_id.to_dict()
    assert listed == {"elm03": "elm", "elm02": "oak", "oak00": "oak"}


def test_a_bad_reading_is_quarantined_until_it_is_corrected(site, night):
    site.wing("elm", 2)
    site.observe("elm00", "pulse", "720", on="2024-02-20", observation_id="typo")
    site.observe("elm00", "shoe size", "large")
    night()
    [row] = site.view("quarantine").itertuples()
    assert (row.facility_id, row.observation_id, row.value) == ("elm", "typo", "720")
    assert row.reason == "not possible in a living person"
    assert site.view("current_scores").n_measured["elm00"] == 4
    site.execute("UPDATE ehr.observation SET value = '72' WHERE observation_id = 'typo'")
    night()
    assert site.view("quarantine").empty


def test_a_future_date_is_refused(site):
    site.wing("elm", 1)
    with pytest.raises(TGAgeError, match="in the future"):
        score(site.warehouse, date.today() + timedelta(days=2))
    assert "score" not in set(site.view("runs").kind)


def test_an_unknown_facility_is_named(site, night):
    site.wing("elm", 1)
    with pytest.raises(TGAgeError, match="no facility elk"):
        night(only=["elk"])
