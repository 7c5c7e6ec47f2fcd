import numpy as np
import pandas as pd
import pytest

from tests.clocks.simulation import END, day_ended, simulate
from tgage_jobs.clocks.gate import objections, refuse_stopped_deaths
from tgage_jobs.errors import TGAgeError


def interval(low, high):
    return {"estimate": (low + high) / 2, "low": low, "high": high}


SOUND = {
    "c_index": interval(0.70, 0.76),
    "lead_over_age": interval(0.01, 0.05),
    "active": None,
    "observed_over_expected": interval(0.9, 1.1),
}


@pytest.mark.parametrize(
    ("change", "passes"),
    [
        ({"lead_over_age": interval(-0.001, 0.08)}, False),
        ({"c_index": interval(0.49, 0.58)}, False),
        ({"active": {"c_index": 0.739, "c_index_of_candidate": 0.73}}, True),
        ({"active": {"c_index": 0.741, "c_index_of_candidate": 0.73}}, False),
        ({"observed_over_expected": interval(0.5, 0.81)}, True),
        ({"observed_over_expected": interval(0.5, 0.79)}, False),
        ({"observed_over_expected": interval(1.24, 2)}, True),
        ({"observed_over_expected": interval(1.26, 2)}, False),
        ({"observed_over_expected": None}, True),  # Risks are empty, so none can be wrong.
    ],
)
def test_each_limit_of_the_gate(change, passes):
    assert len(objections(SOUND | change)) == (0 if passes else 1)


@pytest.mark.parametrize("days_ago", [90, 270, 730, 2_500])
@pytest.mark.parametrize("share_still_reported", [0, 0.2])
def test_a_death_feed_that_stopped_is_refused(days_ago, share_still_reported):
    stays = simulate(5_000)
    late = day_ended(stays) > END - pd.Timedelta(days=days_ago)
    reported = np.random.default_rng(0).random(len(stays)) < share_still_reported
    with pytest.raises(TGAgeError, match="death feed seems to have stopped"):
        refuse_stopped_deaths(stays.assign(died=stays.died & (~late | reported)))


@pytest.mark.parametrize("residents", [0, 1, 60, 300, 3_000])
def test_a_working_feed_raises_no_alarm_at_any_size(residents):
    for seed in range(10):
        refuse_stopped_deaths(simulate(residents, seed))


def recent_over_earlier_crude_rate(stays):
    cut = END - pd.Timedelta(days=730)
    ended = day_ended(stays)
    recent_years = (ended - stays.index_date.clip(lower=cut)).dt.days.clip(lower=0).sum() / 365.25
    recent = (stays.died & (ended > cut)).sum()
    return recent / recent_years / ((stays.died.sum() - recent) / (stays.time.sum() - recent_years))


def test_a_wave_of_younger_residents_is_no_stopped_feed():
    young = simulate(60_000, seed=1, years=2).query("age < 70")
    stays = pd.concat([simulate(3_000).query("age > 85"), young])
    assert recent_over_earlier_crude_rate(stays) < 0.5
    refuse_stopped_deaths(stays)


def test_a_pause_in_admissions_is_no_stopped_feed():
    stays = simulate(8_000).query("index_date < '2022-06-01'")
    dies_on_arrival = np.random.default_rng(0).random(len(stays)) < 0.4
    stays = stays.assign(
        time=stays.time.mask(dies_on_arrival, 0.05), died=stays.died | dies_on_arrival
    )
    assert recent_over_earlier_crude_rate(stays) < 0.5
    refuse_stopped_deaths(stays)
