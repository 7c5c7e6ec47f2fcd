from datetime import date

import pandas as pd
import pytest

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.jobs import features as job


@pytest.fixture
def features(mirror):
    mirror.resident("ada")

    def read(as_of="2024-03-02"):
        return job.features(mirror.warehouse, date.fromisoformat(as_of)).set_index("resident_id")

    return read


def test_everyone_in_residence_has_a_row_and_every_measure_a_column(features):
    table = features()
    assert list(table.columns) == ["encounter_id", *MEASURES]
    assert table.loc["ada", list(MEASURES)].isna().all()


def test_struck_out_reading_gives_way_to_the_one_before(mirror, features):
    mirror.observe("ada", "718-7", "12.1", "g/dL", on="2024-02-01")
    mirror.observe("ada", "718-7", "6.2", "g/dL", on="2024-03-01", status="Entered-in-Error")
    assert features().loc["ada", "hemoglobin"] == 12.1


def test_an_amendment_beats_its_original_whatever_their_ids(mirror, features):
    mirror.observe("ada", "718-7", "12.1", "g/dL", observation_id="a", status="amended")
    mirror.observe("ada", "718-7", "21.1", "g/dL", observation_id="b", status="final")
    assert features().loc["ada", "hemoglobin"] == 12.1


def test_a_tie_goes_to_the_greatest_id(mirror, features):
    mirror.observe("ada", "718-7", "11", "g/dL", observation_id="b")
    mirror.observe("ada", "718-7", "13", "g/dL", observation_id="a")
    assert features().loc["ada", "hemoglobin"] == 11


def test_the_window_is_365_days_and_ends_with_the_date(mirror, features):
    mirror.observe("ada", "sodium", "131", on="2023-03-03 23:59+00")
    mirror.observe("ada", "potassium", "4.1", on="2023-03-04 00:00+00")
    mirror.observe("ada", "chloride", "101", on="2024-03-02 23:59+00")
    mirror.observe("ada", "chloride", "120", on="2024-03-03 00:00+00")
    ada = features().loc["ada"]
    assert pd.isna(ada.sodium)
    assert (ada.potassium, ada.chloride) == (4.1, 101)


def test_days_end_in_the_operators_zone(mirror, features):
    mirror.observe("ada", "sodium", "139", on="2024-03-03 05:00+00")  # 21:00 in Los Angeles.
    assert pd.isna(features().loc["ada", "sodium"])
    mirror.settings["timezone"] = "America/Los_Angeles"
    assert features().loc["ada", "sodium"] == 139


def test_a_time_with_no_zone_is_the_operators_own(mirror, features):
    mirror.execute("ALTER TABLE ehr.observation ALTER observed_at TYPE timestamp")
    mirror.observe("ada", "sodium", "139", on="2024-03-02 23:30")
    mirror.observe("ada", "sodium", "150", on="2024-03-03 00:30")
    mirror.settings["timezone"] = "Asia/Tokyo"
    assert features().loc["ada", "sodium"] == 139


def test_one_odd_pulse_among_three_is_shrugged_off(mirror, features):
    for day, pulse in (("2024-02-01", "70"), ("2024-02-15", "74"), ("2024-03-01", "150")):
        mirror.observe("ada", "Pulse", pulse, on=day)
    assert features().loc["ada", "pulse"] == 74
    assert features("2024-08-01").loc["ada", "pulse"] == 150  # The others are too old by now.


def test_bmi_comes_from_weight_and_the_last_believable_height_however_old(mirror, features):
    mirror.observe("ada", "Height", "65", "in", on="2015-01-01")
    mirror.observe("ada", "Height", "650", "in", on="2016-01-01")
    mirror.observe("ada", "bmi", "31", on="2024-01-15")
    mirror.observe("ada", "Weight", "150", "lbs", on="2024-02-01")
    assert features().loc["ada", "bmi"] == pytest.approx(24.96, abs=0.005)


def test_a_charted_bmi_stands_until_a_newer_weight(mirror, features):
    mirror.vitals("ada", bmi=31, weight=68)
    mirror.observe("ada", "Height", "165", "cm")
    assert features().loc["ada", "bmi"] == 31


def test_a_site_adds_its_own_codes_and_units(mirror, features, tmp_path):
    mirror.observe("ada", "LAB0042", "1210", "cg/dL")
    assert pd.isna(features().loc["ada", "hemoglobin"])
    (tmp_path / "site.toml").write_text('[hemoglobin]\ncodes=["lab0042"]\nunits={"cg/dL"=0.01}')
    mirror.settings["site_catalogue"] = tmp_path / "site.toml"
    assert features().loc["ada", "hemoglobin"] == 12.1


def test_a_site_may_omit_what_is_optional_and_keep_numbers_as_numbers(mirror, features):
    mirror.observe("ada", "sodium", "139")
    mirror.execute(
        "DROP TABLE ehr.diagnosis, ehr.medication, ehr.transfer;"
        "ALTER TABLE ehr.observation DROP status, DROP unit,"
        " ALTER value TYPE numeric USING value::numeric;"
        "ALTER TABLE ehr.encounter DROP discharged_on, ALTER admitted_on TYPE timestamptz;"
        'ALTER SCHEMA ehr RENAME TO "100% ""ehr"""'
    )
    mirror.settings["mirror_schema"] = '100% "ehr"'
    assert features().loc["ada", "sodium"] == 139
