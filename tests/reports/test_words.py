import re
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.reports import words
from tgage_jobs.reports.residents import Resident
from tgage_jobs.reports.trend import HEIGHT, WIDTH, trend


@pytest.mark.parametrize(
    ("measure", "value", "expected"),
    [
        ("sbp", 112.5, "Systolic pressure: 112.5 mmHg"),
        ("wbc", 4, "White cell count: 4 ×10³/µL"),
        ("creatinine", 1.234, "Creatinine: 1.23 mg/dL"),
        ("weight", 50, "Weight: 50 kg (110 lb)"),
        ("weight_change", -7.26, "Weight change within the year: down 7.3%"),
        ("dx_dementia", 1, "Dementia"),
        ("walking_aid", 0, "Walking aid: no"),
        ("smoking_status", 1, "Smoking status: former"),
        ("adl_eat", 1, "Difficulty eating: no difficulty"),
        ("adl_eat", 3, "Difficulty eating: 3 (1 no difficulty to 4 unable)"),
        ("hospital_stays", 1, "Hospital stays in the past year: 1"),
    ],
)
def test_a_reading_is_told_as_it_is_charted(measure, value, expected):
    known = INPUTS[measure]
    driver = SimpleNamespace(measure=measure, label=known.label, unit=known.unit, value=value)
    assert words.reading(driver) == expected


def score(days_ago, years, model_id=1, basis="partial"):
    as_of = date(2024, 9, 1) - timedelta(days_ago)
    return SimpleNamespace(
        as_of=as_of, age_acceleration=years, model_id=model_id, encounter_id="e", basis=basis
    )


@given(st.dictionaries(st.integers(1, 365), st.floats(-60, 60), min_size=1), st.floats(-60, 60))
def test_a_trend_stays_in_its_box_and_worse_is_higher(earlier, now):
    scores = [score(days, earlier[days]) for days in sorted(earlier, reverse=True)]
    line = trend(Resident(score(0, now), None, [], scores))
    points = [tuple(map(float, pair)) for pair in re.findall(r"[ML](\S+) ([^ML]+)", line.solid)]
    assert all(0 <= x <= WIDTH and 0 <= y <= HEIGHT for x, y in points)
    assert points[-1] == line.end
    assert (points[0][1] - line.end[1]) * (now - line.first) >= 0


def test_a_new_model_or_a_first_lab_does_not_draw_a_decline():
    earlier = [score(90, -9, basis="vitals_only"), score(60, 1), score(30, 1)]
    line = trend(Resident(score(0, 6, model_id=2), None, [], earlier))
    assert line.first == 1
    assert line.solid.count("M") == line.dotted.count("M") == 1
