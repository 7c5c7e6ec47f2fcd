"""Diagnoses, drugs and transfers that keep their old rows and stop growing."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.terminal import Terminal
from tgage_jobs.jobs.operate import accept
from tgage_jobs.jobs.score import score
from tgage_jobs.quality.freshness_profile import entry_allowance

RELATIONS = {
    "diagnoses": ("diagnosis", "icd10", "recorded_on", "R05"),
    "medications": ("medication", "drug_class", "started_on", "laxative"),
    "transfers": ("transfer", "kind", "transferred_on", "internal"),
}


def enter(site, feed, name, until, every_days=1):
    relation, what, when, value = RELATIONS[feed]
    site.execute(
        f"INSERT INTO ehr.{relation} (resident_id, {what}, {when})"
        " SELECT %s, %s, %s::date - ago FROM generate_series(0, 500, %s) AS ago",
        *(name, value, until, every_days),
    )


@pytest.mark.parametrize("feed", RELATIONS)
def test_a_feed_that_stops_in_one_facility_holds_it_until_accepted(site, night, feed):
    enter(site, feed, site.wing("elm", 2)[0], until="2024-03-01")
    enter(site, feed, site.wing("oak", 2)[0], until="2024-06-01")
    assert night("2024-03-17").status == "succeeded"
    assert night("2024-03-18").message.splitlines()[:-1] == [
        f"Facility elm is held: no new {feed} for 17 days, where up to 16 would be usual"
        " (the last here was on 2024-03-01)."
    ]
    accept(site.warehouse, "elm", "No longer charted")
    assert night("2024-03-19").status == night("2024-05-01").status == "succeeded"


def test_homes_too_small_to_judge_are_judged_together(site, night):
    for number in range(12):
        [name] = site.wing(f"home{number:02}-", 1)
        enter(site, "transfers", name, until=f"2024-03-{number + 1:02}", every_days=36)
    assert night("2024-03-12").status == "succeeded"
    # Also when a home is scored alone, or that would lift its hold.
    for only, held in (((), 12), (["home03-"], 1)):
        run = night("2024-05-15", only)
        assert run.counts["facilities_held"] == held
        assert "(the last in any facility was on 2024-03-12)" in run.message
    site.insert("transfer", resident_id=name, kind="hospital", transferred_on="2024-05-15")
    assert night("2024-05-16").status == "succeeded"


def test_accepting_a_stopped_feed_everywhere_excuses_nothing_else(site, night):
    for facility in ("elm", "oak", "yew"):
        enter(site, "transfers", site.wing(facility, 3)[0], until="2024-03-01")
    night("2024-03-01")
    site.execute("DELETE FROM ehr.observation WHERE resident_id LIKE 'yew%'")
    assert night("2024-04-01").counts["facilities_held"] == 3
    tgage = Terminal(database_url=site.url)
    assert "No facility is held for" in tgage.refusal("accept", "--held-for=labs", "--reason=Gone")
    assert "accepted: 2." in tgage("accept", "--held-for=no new transfers", "--reason=Gone")
    run = night("2024-04-02")
    assert run.counts["facilities_held"] == 1
    assert run.message.startswith("Facility yew is held")


def test_rare_entries_batches_and_odd_dates_hold_nobody(site, night):
    [name] = site.wing("elm", 1)
    enter(site, "transfers", name, until="2024-03-01", every_days=30)
    for day in pd.date_range("2023-01-01", "2024-02-29"):
        if day.month % 6 in (1, 2):
            site.insert("diagnosis", resident_id=name, icd10="R05", recorded_on=day)
    for day in ("-infinity", "0001-01-01", "infinity", None):
        site.insert("medication", resident_id=name, drug_class="laxative", started_on=day)
    assert night("2024-03-01").status == night("2024-06-30").status == "succeeded"


def test_the_synthetic_operators_transfers_are_missed_within_a_month(operator_site):
    operator_site.execute("DELETE FROM ehr.transfer WHERE transferred_on > '2023-12-01'")
    assert score(operator_site.warehouse, date(2023, 12, 1)).status == "succeeded"
    run = score(operator_site.warehouse, date(2023, 12, 31))
    assert run.counts["facilities_held"] == 12
    assert "no new transfers" in run.message


@given(st.floats(0.005, 1), st.integers(0, 1000))
def test_entries_at_random_are_never_overdue(daily_chance, seed):
    days = np.flatnonzero(np.random.default_rng(seed).random(365 * 30) < daily_chance)
    earlier_days = np.arange(len(days)) - np.searchsorted(days, days - 365)
    allowed = entry_allowance(pd.Series(earlier_days), pd.Series(0, range(len(days))))
    assert (np.diff(days) <= allowed[:-1]).all()
