"""The explainer, against a clock whose formula is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.clocks.simulation import simulate
from tgage_jobs.clocks.interface import Stored
from tgage_jobs.clocks.registry import Candidate
from tgage_jobs.explaining.drivers import drivers
from tgage_jobs.explaining.explainer import explained
from tgage_jobs.explaining.ranges import RATE


class KnownClock:
    """`rdw` is worth 4 years a point, `pulse` counts only when high, and `sodium` not at all."""

    name, inputs = "known", ("pulse", "bmi", "rdw", "bun", "sodium")

    def __init__(self, backbone_name=None):
        self.backbone_name, self.rows_scored = backbone_name, 0

    def score(self, rows):
        self.rows_scored += len(rows)
        terms = [4 * (rows.rdw - 14), (rows.pulse - 80).clip(lower=0) / 2, np.log(rows.bun / 22)]
        return pd.DataFrame({"age_acceleration": sum(term.fillna(0) for term in terms)})

    def stored(self):
        return Stored({}, {})


def explain(clock, residents=4_000):
    return explained(Candidate(clock, {}, []), simulate(residents), seed=0).clock


@pytest.fixture(scope="module", params=["hazard_net", "tabpfn"])
def clock(request):
    return explain(KnownClock(request.param))


def test_each_measure_gets_the_years_that_it_is_worth(clock):
    usual = {"age": 80.0, "sex": "F", "pulse": 70, "bmi": 26, "rdw": 14, "bun": 22, "sodium": 139}
    rows = pd.DataFrame([usual, usual | {"rdw": 16, "pulse": 92, "sodium": 133}])
    before, after = clock.explainer.curves.years(rows)
    assert after - before == pytest.approx([6, 0, 8, 0, 0], abs=0.6)


def test_the_range_holds_its_rate_on_new_residents(clock):
    whole = simulate(4_000, seed=1)
    gapped = whole.assign(rdw=np.nan)
    accelerations = clock.score(gapped).age_acceleration.to_numpy()
    low, high = clock.explainer.ranges.around(gapped, accelerations).T
    moved = clock.score(whole).age_acceleration - accelerations
    assert moved.between(low, high).mean() == pytest.approx(RATE, abs=0.05)


@given(
    values=st.lists(st.floats(1, 400) | st.just(np.nan), min_size=5, max_size=5),
    age=st.floats(18, 115),
    hundredths=st.integers(-6_000, 6_000),
)
def test_any_residents_drivers_add_up_and_the_range_holds_the_score(clock, values, age, hundredths):
    row = pd.DataFrame([dict(zip(clock.inputs, values, strict=True), age=age, sex="M")])
    acceleration = np.array([hundredths / 100])
    found = drivers(clock, row, acceleration, dates=row[[]])
    assert found.years.sum() == pytest.approx(acceleration[0], abs=1e-9)
    assert set(found.measure) == {"remainder", *row[list(clock.inputs)].dropna(axis=1)}
    [(low, high)] = clock.explainer.ranges.around(row, acceleration)
    assert low < 0 < high if np.isnan(values).any() else np.isnan([low, high]).all()


def test_a_slow_backbone_is_asked_for_few_predictions():
    slow = KnownClock("tabpfn")
    explain(slow, residents=20_000)
    assert slow.rows_scored <= 2_100


def test_too_few_rows_leave_a_clock_unexplained():
    small = KnownClock()
    assert explain(small, residents=100) is small
