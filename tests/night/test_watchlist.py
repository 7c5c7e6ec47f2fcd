"""Who is listed, who is not, and since when."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from tests.night.labs import labs
from tgage_jobs.explaining import changes
from tgage_jobs.jobs.score import score
from tgage_jobs.jobs.starter import install_starters

TODAY = date(2024, 9, 1)
USUAL = {"pulse": 68, "sbp": 138, "dbp": 76, "weight": 70}
FAILING = {"pulse": 90, "sbp": 116, "dbp": 70, "weight": 63}
UNITS = {"pulse": "/min", "sbp": "mmHg", "dbp": "mmHg", "weight": "kg"}
# From one reading to the next. It is a little more than the watchlist allows for.
NOISE = {"pulse": 6.5, "sbp": 12, "dbp": 8, "weight": 0.9}


def chart(site, readings):
    """From rows of a resident, days before `TODAY`, and values."""
    copy = "COPY ehr.observation (resident_id, code, value, unit, observed_at) FROM STDIN"
    with site.connection.cursor().copy(copy) as rows:
        for name, days_ago, values in readings:
            for measure, value in values.items():
                at = f"{TODAY - timedelta(days_ago)} 12:00+00"
                rows.write_row((name, measure, f"{value:.1f}", UNITS[measure], at))


def weekly(site, name, failing_for=0):
    site.resident(name)
    site.observe(name, "height", "165", "cm", on="2024-01-10")
    chart(site, [(name, ago, FAILING if ago < failing_for else USUAL) for ago in range(1, 230, 7)])


def worse(site):
    return site.rows("SELECT resident_id FROM tgage.watchlist WHERE worse_since IS NOT NULL")


@pytest.mark.parametrize("judge", ["the clock", "its curves"])
def test_a_decline_is_listed_on_the_first_night_with_what_moved(site, night, monkeypatch, judge):
    if judge == "its curves":
        monkeypatch.setattr(changes, "SLOW_BACKBONES", {"hazard_net"})
    weekly(site, "steady")
    weekly(site, "sudden", failing_for=25)
    weekly(site, "slower", failing_for=70)
    night(str(TODAY))
    listed = site.view("watchlist")
    assert listed.rise_30d.notna().to_dict() == {"sudden": True, "slower": False}
    assert (listed.rise_90d > 5).all()
    assert listed.reason["slower"].startswith("rose ")
    assert "Pulse: 68 to 90 /min" in listed.measures_moved["sudden"]
    assert "Weight: 70 to 63 kg" in listed.measures_moved["sudden"]
    assert set(listed.first_listed_on) == {TODAY}


@pytest.mark.parametrize("every", [7, 30])
def test_noisy_vitals_seldom_list_a_stable_resident_and_do_not_hide_a_decline(site, night, every):
    rng, readings = np.random.default_rng(every), []
    names = [f"stable{n}" for n in range(500)] + [f"failing{n}" for n in range(50)]
    for name in names:
        site.resident(name)
        site.observe(name, "height", "165", "cm", on="2024-01-10")
        own = dict(zip(USUAL, rng.normal(0, [7, 12, 6, 8]), strict=True))
        for ago in range(int(rng.integers(every)), 230, every):
            # The synthetic operator's decline, which has taken its three months.
            gone = max(1 - ago / 90, 0) * name.startswith("failing")
            decline = {"pulse": 13.5, "sbp": -15.4, "dbp": 0, "weight": -7}
            values = {m: rng.normal(USUAL[m] + own[m] + gone * decline[m], NOISE[m]) for m in USUAL}
            readings.append((name, ago, values))
    chart(site, readings)
    night(str(TODAY))
    flagged = worse(site).resident_id.str.startswith("failing")
    assert (~flagged).sum() / 500 < 0.02
    assert flagged.sum() / 50 > 0.25


def test_a_refit_a_birthday_and_a_lab_that_comes_or_goes_raise_no_alert(
    site, night, promote_a_copy
):
    for name in ("expired", "first labs"):
        weekly(site, name)
    site.execute("UPDATE ehr.resident SET birth_date = '1934-08-25'")
    labs(site, "expired", on="2023-08-25", rdw=12, hemoglobin=15, bun=10)
    labs(site, "first labs", on="2024-08-25", rdw=19, hemoglobin=9, bun=60)
    night("2024-08-20")
    before = site.view("current_scores").age_acceleration
    promote_a_copy()
    night(str(TODAY))
    assert (site.view("current_scores").age_acceleration - before > changes.LEAST_RISE).all()
    assert worse(site).empty


def test_a_new_lab_is_compared_with_one_that_has_since_expired(site, night):
    site.resident("ada", admitted="2023-01-10")
    labs(site, "ada", on="2023-07-01")
    labs(
        site, "ada", on="2024-08-25", rdw=19, hemoglobin=9, hematocrit=27.5, bun=60, creatinine=2.4
    )
    night(str(TODAY))
    ada = site.view("watchlist").loc["ada"]
    # Thirty days ago the first results had expired already.
    assert pd.isna(ada.rise_30d) and ada.rise_90d > 2


def test_an_entry_keeps_its_date_until_a_correction_ends_it(site, night):
    weekly(site, "ada", failing_for=40)
    night("2024-08-20")
    weekly(site, "bea", failing_for=25)
    weekly(site, "in hospice", failing_for=25)
    site.execute("UPDATE ehr.encounter SET hospice_from = '2024-08-30' WHERE resident_id ~ 'hosp'")
    night(str(TODAY))
    listed = site.rows("SELECT resident_id, first_listed_on, is_new, hospice FROM tgage.watchlist")
    assert listed.to_numpy().tolist() == [
        ["bea", TODAY, True, False],
        ["ada", date(2024, 8, 20), False, False],
        ["in hospice", TODAY, True, True],
    ]
    site.execute(
        "UPDATE ehr.observation SET status = 'entered-in-error'"
        " WHERE resident_id = 'ada' AND observed_at > '2024-07-20'"
    )
    site.discharge("bea", "2024-09-02")
    night("2024-09-02")
    assert list(site.view("watchlist").index) == ["in hospice"]


def test_a_steady_resident_in_the_top_band_is_listed_as_such(site, night):
    site.resident("ada")
    site.vitals("ada", pulse=104, sbp=98, dbp=58, bmi=17)
    night()
    assert site.view("watchlist").reason.to_dict() == {"ada": "in the top band"}


def test_a_starter_lists_the_top_tenth_of_a_frail_facility_and_not_all_of_it(mirror):
    mirror.warehouse.migrate()
    for number in range(20):
        mirror.resident(f"r{number}", born="1950-01-01")
        mirror.vitals(f"r{number}", pulse=80 + number)
        labs(mirror, f"r{number}", rdw=17, bun=45, hemoglobin=10)
    install_starters(mirror.warehouse)
    score(mirror.warehouse, date(2024, 3, 1))
    accelerations = mirror.view("current_scores").age_acceleration
    assert accelerations.min() > 5
    assert set(mirror.view("watchlist").index) == set(accelerations.nlargest(2).index)


def test_a_backfill_and_a_hold_leave_the_list_and_the_drivers_as_they_were(site, night):
    weekly(site, "ada", failing_for=25)
    site.wing("elm", 20, on="2024-08-30")
    night(str(TODAY))
    listed, drivers = site.view("watchlist"), site.view("score_drivers")
    night("2024-06-01")
    pd.testing.assert_frame_equal(site.view("watchlist"), listed)
    site.execute("DELETE FROM ehr.observation WHERE code = 'pulse'")
    assert night("2024-09-02").status == "held"
    pd.testing.assert_frame_equal(site.view("watchlist"), listed.assign(stale=True))
    pd.testing.assert_frame_equal(site.view("score_drivers"), drivers)
