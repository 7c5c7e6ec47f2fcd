from datetime import date

import pandas as pd


def history(site):
    clock = site.warehouse.settings.primary_clock
    return site.rows("SELECT * FROM tgage.score_history WHERE clock = %s ORDER BY run_id", clock)


def test_history_gains_a_row_once_the_score_has_moved_a_tenth_of_a_year(site, night):
    site.wing("elm", 1)
    expected, skipped = [], 0
    for pulse in ("80", "80.001", "80.01", "80.1", "81", "90", "90.001", "110"):
        site.execute("UPDATE ehr.observation SET value = %s WHERE code = 'pulse'", pulse)
        night()
        age = site.view("current_scores").biological_age["elm00"]
        if not expected or round(abs(age - expected[-1]), 2) >= 0.1:
            expected.append(age)
        else:
            skipped += 1
    assert history(site).biological_age.tolist() == expected
    assert len(expected) > 1
    assert skipped > 1


def test_history_gains_a_row_when_the_stay_changes_but_not_for_a_short_absence(site, night):
    site.wing("elm", 2)
    night("2024-03-01")
    for name, facility in (("elm00", "oak"), ("elm01", "elm")):
        site.discharge(name, "2024-03-02")
        site.stay(name, "2024-03-05", facility=facility)
    night("2024-03-05")
    later = history(site).loc[lambda rows: rows.as_of == date(2024, 3, 5)]
    assert later[["resident_id", "facility_id"]].to_numpy().tolist() == [["elm00", "oak"]]


def test_history_gains_a_row_when_the_model_changes(site, night, promote_a_copy):
    site.wing("elm", 1)
    night()
    promote_a_copy()
    night()
    assert history(site).model_id.nunique() == len(history(site)) == 2


def test_a_run_for_an_earlier_date_adds_history_and_changes_nothing_else(site, night):
    site.wing("elm", 2)
    site.resident("gone", discharged="2024-02-20")
    site.vitals("gone")
    site.observe("gone", "pulse", "0")
    site.vitals("elm00", on="2024-02-25", pulse=120)
    night("2024-03-01")
    views = ("clock_scores", "unscored", "quarantine", "facilities")
    before = [site.view(name) for name in views]

    assert night("2024-02-15").backfill
    assert night("2024-02-15").counts["history_rows"] == 0
    for name, rows in zip(views, before, strict=True):
        pd.testing.assert_frame_equal(site.view(name), rows)
    backfilled = history(site).query("backfill").set_index("resident_id")
    assert set(backfilled.index) == {"elm00", "elm01", "gone"}
    assert set(backfilled.as_of) == {date(2024, 2, 15)}
    assert backfilled.biological_age["elm00"] < site.view("current_scores").biological_age["elm00"]
    assert night("2024-03-02").counts["history_rows"] == 0  # Backfills are not the last row.
