"""The summary of a resident's readings, against the same worked out one reading at a time."""

from datetime import date, timedelta
from functools import partial
from statistics import median

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.warehouse.test_readings import reusing_the_database
from tgage_jobs.warehouse import census, observations
from tgage_jobs.warehouse.latest import latest_for_a_night
from tgage_jobs.warehouse.mirror import read_mirror
from tgage_jobs.warehouse.readings import summarise

TODAY = date(2024, 12, 31)
UNITS = {"weight": "kg", "pulse": "bpm"}
CHARTS = st.lists(
    st.tuples(
        st.sampled_from(["ada", "bo", "cy"]),
        st.sampled_from(list(UNITS)),
        # Few days, so that readings tie; and each lies at the edge of a rule.
        st.sampled_from([0, 20, 21, 29, 30, 89, 90, 119, 120, 135, 136, 179, 180, 364, 365]),
        st.sampled_from(["final", "final", "amended", "entered-in-error"]),
        st.integers(50, 90) | st.just("refused"),
    ),
    max_size=60,
)


def one_at_a_time(chart):
    """`chart` is one resident's (id, days ago, status, value) of one measure."""
    standing = [row for row in chart if row[2] != "entered-in-error"]
    rejected = [ago for _, ago, _, value in standing if value == "refused"]
    in_order = sorted(standing, key=lambda row: (-row[1], row[2] == "amended", row[0]))
    usable = [(ago, value) for _, ago, _, value in reversed(in_order) if value != "refused"]
    found = {"readings": len(chart), "rejected": len(rejected)}
    found["rejected_days_ago"] = min(rejected, default=None)
    for suffix, days in {"": 0, "_30": 30, "_90": 90}.items():
        then = [row for row in usable if row[0] >= days]
        for name, (ago, value) in zip(["latest", "previous", "third"], then, strict=False):
            found[name + suffix] = None if name == "third" and ago >= days + 90 else value
    if usable:
        found["days_ago"] = newest = usable[0][0]
        for name, span in {"recently": range(21, 136), "formerly": range(136, 365)}.items():
            values = [value for ago, value in usable if ago - newest in span]
            found[name] = median(values) if values else None
    return {name: value for name, value in found.items() if value is not None}


def summary(snapshot):
    residents = census.in_residence(snapshot)
    [found] = summarise(snapshot, residents, partial(latest_for_a_night, earlier_days=(30, 90)))
    found = found.join(residents.resident_id, on="subject").drop(columns="subject")
    rows = found.set_index(["resident_id", "measure"]).to_dict("index")
    return {key: {k: v for k, v in row.items() if pd.notna(v)} for key, row in rows.items()}


@pytest.mark.parametrize("batch", [1, 1000])
@reusing_the_database
@given(CHARTS)
def test_the_summary_is_right_however_the_rows_are_batched(mirror, monkeypatch, batch, charts):
    monkeypatch.setattr(observations, "_OBSERVATIONS_A_BATCH", batch)
    mirror.execute("TRUNCATE ehr.resident, ehr.encounter, ehr.observation")
    for name in ("ada", "bo", "cy"):
        mirror.resident(name)
    by_series = {}
    for number, (name, measure, ago, status, value) in enumerate(charts):
        # As text, 10 comes before 9: ids are not in the order of the rows.
        named = {"observation_id": str(number), "status": status}
        mirror.observe(
            name, measure, str(value), UNITS[measure], str(TODAY - timedelta(ago)), **named
        )
        if ago < 365:
            by_series.setdefault((name, measure), []).append((str(number), ago, status, value))

    expected = {key: one_at_a_time(chart) for key, chart in by_series.items()}
    assert read_mirror(mirror.warehouse, TODAY, "read", summary) == expected
