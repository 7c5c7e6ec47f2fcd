import numpy as np
import pandas as pd
import pytest

from tests.clocks.simulation import END, simulate
from tgage_jobs.clocks.calibration import (
    expected_deaths,
    fit_multiplier,
    observed_over_expected,
    recent_spans,
)


def risks_of(three_year_risk):
    return 1 - (1 - np.asarray(three_year_risk)[:, None]) ** (np.array([1, 2, 3]) / 3)


def test_only_the_first_three_years_of_a_row_that_fall_in_the_window_count():
    years_ago = np.array([8, 4, 4, 2])
    rows = pd.DataFrame(
        {
            "resident_id": ["long ago", "died in year 4", "died in year 2", "still here"],
            "index_date": END - pd.to_timedelta(np.round(years_ago * 365.25), unit="D"),
            "time": [2, 3.5, 1.5, 730 / 365.25],
            "died": [True, True, True, False],
        }
    )
    spans = recent_spans(rows)
    assert spans.died.tolist() == [False, False, True, False]
    risks = np.tile(1 - np.exp(-np.cumsum([0.1, 0.2, 0.4])), (4, 1))
    assert expected_deaths(spans, risks) == pytest.approx(0 + 0.6 + 0.1 + 0.3, abs=0.002)


def test_a_death_that_ends_several_rows_does_not_narrow_the_interval():
    rows = simulate(1_000)
    thrice = pd.concat([rows] * 3)
    once, repeated = (
        observed_over_expected(recent_spans(r), risks_of(r.true_risk)) for r in (rows, thrice)
    )
    assert once["low"] < 1 < once["high"]
    assert (repeated["low"], repeated["high"]) == pytest.approx((once["low"], once["high"]))


def test_the_multiplier_follows_recent_mortality_from_a_small_sample():
    earlier = simulate(20_000, level=0.12).query("index_date < '2018-12-01'")
    recent = simulate(20_000, seed=1, years=6)
    predicted = []

    class TwiceTheRecentHazard:
        def risks(self, rows):
            predicted.append(len(rows))
            return risks_of(1 - (1 - rows.true_risk.clip(upper=0.999)) ** 2)

        def reference_risks(self, rows):
            return risks_of(0.2 * 2 ** ((rows.age - 82) / 10))

    multiplier = fit_multiplier(TwiceTheRecentHazard(), pd.concat([earlier, recent]), 1_000, seed=0)
    assert multiplier == pytest.approx(0.5, rel=0.1)
    assert predicted == [1_000]


def test_a_cohort_admitted_long_ago_has_nothing_to_recalibrate_on():
    rows = simulate(500).query("index_date < '2018-01-01'")
    assert fit_multiplier(None, rows, 1_000, seed=0) == 1
    assert observed_over_expected(recent_spans(rows), risks_of(rows.true_risk)) is None
