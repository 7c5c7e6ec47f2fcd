from datetime import date

import pytest
from scipy import stats


def test_a_facility_is_summed_up_with_students_interval(site, night):
    sizes = {"ash": 1, "elm": 2, "fir": 5, "oak": 6, "yew": 30}
    for facility, size in sizes.items():
        site.wing(facility, size)
    site.resident("unmeasured", facility="fir")
    site.insert("facility", facility_id="unopened", name="Unopened")
    night()
    summary, scores = (
        site.view("facility_summary").set_index("facility_id"),
        site.view("current_scores"),
    )

    for facility in ("elm", "fir", "oak", "yew"):
        years, row = scores.age_acceleration[scores.facility_id == facility], summary.loc[facility]
        low, high = stats.ttest_1samp(years, 0).confidence_interval()
        shown = [row.mean_acceleration_low, row.mean_acceleration, row.mean_acceleration_high]
        assert shown == pytest.approx([low, years.mean(), high], abs=0.006)
    assert summary.loc["fir", ["census", "scored", "share_scored"]].tolist() == [6, 5, 0.833]
    assert summary.loc["ash", ["mean_acceleration_low", "mean_acceleration_high"]].isna().all()
    assert summary.census["unopened"] == 0
    assert summary.days_since_published["elm"] == pytest.approx(
        (date.today() - date(2024, 3, 1)).days, abs=1
    )


def test_a_held_facility_is_stale_and_keeps_its_date(site, night):
    site.wing("elm", 20)
    site.wing("oak", 20)
    night()
    site.execute("DELETE FROM ehr.observation WHERE resident_id < 'elm12'")
    night("2024-03-02")
    summary = site.view("facility_summary")
    assert summary.stale.tolist() == [True, False]
    assert summary.last_published.tolist() == [date(2024, 3, 1), date(2024, 3, 2)]
