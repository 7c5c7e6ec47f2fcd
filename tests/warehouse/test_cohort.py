from datetime import date

import pandas as pd
import pytest

from tgage_jobs.warehouse.cohort import extract_cohort

AS_OF = date(2023, 12, 31)


def outcomes(mirror):
    """For each resident, each row's index date, days of follow-up, death and loss."""
    rows = extract_cohort(mirror.warehouse, AS_OF).rows
    return {
        name: [
            (str(row.index_date.date()), round(row.time * 365.25), row.died, row.lost)
            for row in own.itertuples()
        ]
        for name, own in rows.groupby("resident_id")
    }


def test_rows_are_30_days_into_a_stay_and_each_anniversary_while_in_residence(mirror):
    mirror.resident("stays", admitted="2021-01-01")
    mirror.resident("leaves at once", admitted="2021-01-01", discharged="2021-01-31")
    mirror.resident("dies", admitted="2021-01-01", death_date="2022-02-10")
    assert outcomes(mirror) == {
        "stays": [
            ("2021-01-31", 1064, False, False),
            ("2022-01-31", 699, False, False),
            ("2023-01-31", 334, False, False),
        ],
        "dies": [("2021-01-31", 375, True, False), ("2022-01-31", 10, True, False)],
    }


def test_mrdt_gets_every_stay_from_its_admission_however_short(mirror):
    mirror.resident("brief", admitted="2021-01-01", death_date="2021-01-11")
    [brief] = extract_cohort(mirror.warehouse, AS_OF).encounters.itertuples()
    assert (brief.time * 365.25, brief.died) == (pytest.approx(10), True)


def test_follow_up_ends_30_days_after_discharge_for_the_dead_and_the_living_alike(mirror):
    stay = {"admitted": "2021-01-01", "discharged": "2021-03-02"}
    mirror.resident("lives", **stay)
    mirror.resident("dies within 30 days", **stay, death_date="2021-04-01")
    mirror.resident("dies later", **stay, death_date="2021-04-02")
    assert outcomes(mirror) == {
        "lives": [("2021-01-31", 60, False, True)],
        "dies within 30 days": [("2021-01-31", 60, True, False)],
        "dies later": [("2021-01-31", 60, False, True)],
    }


def test_coming_back_years_later_does_not_vouch_for_the_years_between(mirror):
    mirror.resident("ada", admitted="2021-01-01", discharged="2021-03-02")
    mirror.stay("ada", "2023-06-01")
    assert outcomes(mirror)["ada"][0] == ("2021-01-31", 60, False, True)


def test_a_move_between_facilities_keeps_a_resident_followed(mirror):
    mirror.resident("ada", admitted="2023-01-01", discharged="2023-03-02", death_date="2023-12-01")
    mirror.stay("ada", "2023-03-10", facility="oak")
    assert outcomes(mirror)["ada"] == [
        ("2023-01-31", 304, True, False),
        ("2023-04-09", 236, True, False),
    ]


def test_a_registry_extends_follow_up_and_bounds_it(mirror):
    stay = {"admitted": "2021-01-01", "discharged": "2021-03-02"}
    mirror.resident("by setting", **stay, death_date="2022-01-31")
    mirror.resident("after the registry ends", **stay, death_date="2023-06-01")
    mirror.resident("by own date", **stay, followed_until="2030-01-01")
    mirror.resident("last seen leaving", **stay, followed_until="2021-03-02")
    mirror.settings["deaths_complete_through"] = "2023-01-31"
    assert outcomes(mirror) == {
        "by setting": [("2021-01-31", 365, True, False)],
        "after the registry ends": [("2021-01-31", 730, False, False)],
        "by own date": [("2021-01-31", 1064, False, False)],
        "last seen leaving": [("2021-01-31", 30, False, True)],
    }


def test_a_row_sees_nothing_after_its_own_index_date(mirror):
    mirror.resident("ada", admitted="2022-01-01")
    mirror.observe("ada", "sodium", "140", on="2022-01-31")
    mirror.observe("ada", "sodium", "125", on="2022-02-01")
    assert extract_cohort(mirror.warehouse, AS_OF).rows.sodium.tolist() == [140, 125]


def test_nothing_dated_after_as_of_reaches_a_feature_or_a_label(operator_site):
    as_of = date(2021, 6, 30)
    with_the_future = extract_cohort(operator_site.warehouse, as_of)
    operator_site.execute(
        f"""
        DELETE FROM ehr.observation WHERE observed_at >= '2021-07-01 00:00+00';
        DELETE FROM ehr.encounter WHERE admitted_on > '{as_of}';
        UPDATE ehr.encounter SET discharged_on = NULL WHERE discharged_on > '{as_of}';
        UPDATE ehr.resident SET death_date = NULL, death_cause = NULL WHERE death_date > '{as_of}';
        UPDATE ehr.resident SET followed_until = '{as_of}' WHERE followed_until > '{as_of}';
        """
    )
    without = extract_cohort(operator_site.warehouse, as_of)
    assert without.rows.died.sum() > 500
    pd.testing.assert_frame_equal(with_the_future.rows, without.rows)
    pd.testing.assert_frame_equal(with_the_future.encounters, without.encounters)


def test_a_sample_has_whole_residents_judged_and_counted_with_everyone(operator_site, operator):
    operator_site.execute(
        "DELETE FROM ehr.transfer WHERE resident_id IN (SELECT resident_id FROM ehr.encounter"
        " WHERE facility_id = (SELECT min(facility_id) FROM ehr.facility))"
    )
    whole = extract_cohort(operator_site.warehouse, operator.as_of)
    sample = extract_cohort(operator_site.warehouse, operator.as_of, most_measured=500)
    theirs = whole.rows[whole.rows.resident_id.isin(sample.rows.resident_id)]
    assert len(theirs) == pytest.approx(500, rel=0.25)
    assert theirs.hospital_stays.isna().any()
    pd.testing.assert_frame_equal(sample.rows, theirs.reset_index(drop=True))
    assert sample.size == whole.size
    assert whole.size["rows"] == len(whole.rows)
    assert len(sample.encounters) == len(whole.encounters)
