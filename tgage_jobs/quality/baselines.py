"""What is remembered of a facility's last accepted night."""

from collections.abc import Mapping
from typing import Any, TypedDict

import pandas as pd

from tgage_jobs.warehouse.history import entry_counts
from tgage_jobs.warehouse.tonight import Tonight


class Baseline(TypedDict):
    as_of: str
    residents: list[str]
    covered: float  # The share of residents with any usable reading.
    readings: dict[str, int]  # By measure, as is `rejected`.
    rejected: dict[str, int]
    entries: dict[str, int]  # Diagnoses, current drugs and transfers, by feed.
    waived: list[str]  # Findings that were accepted, and hold nothing for as long as they last.


def baselines_of(tonight: Tonight) -> dict[str, Baseline]:
    """Tonight, as each facility's next baseline. Nothing is waived yet."""
    baselines = {
        facility_id: Baseline(
            as_of=str(tonight.as_of),
            residents=[],
            covered=0,
            readings={},
            rejected={},
            entries={},
            waived=[],
        )
        for facility_id in tonight.facility_ids
    }
    residents = tonight.residents
    for facility_id, resident_id in zip(residents.facility_id, residents.resident_id, strict=True):
        baselines[facility_id]["residents"].append(resident_id)
    for facility_id, share in tonight.is_measured.groupby(residents.facility_id).mean().items():
        baselines[facility_id]["covered"] = float(share)
    by_measure = tonight.latest.groupby(["facility_id", "measure"])[["readings", "rejected"]].sum()
    for (facility_id, measure), readings, rejected in by_measure.itertuples():
        baselines[facility_id]["readings"][measure] = int(readings)
        if rejected:
            baselines[facility_id]["rejected"][measure] = int(rejected)
    for (facility_id, feed), entries in entry_counts(residents).items():
        baselines[facility_id]["entries"][feed] = int(entries)
    return baselines


def census_of(baselines: Mapping[str, Any]) -> pd.DataFrame:
    """The residents of these baselines, each with the date of the night."""
    rows = [
        (facility_id, resident_id, baseline["as_of"])
        for facility_id, baseline in baselines.items()
        for resident_id in baseline["residents"]
    ]
    census = pd.DataFrame(rows, columns=["facility_id", "resident_id", "index_date"])
    return census.astype({"index_date": "datetime64[ms]"})


def counts_of(baselines: Mapping[str, Any]) -> pd.DataFrame:
    """`readings` and `rejected`, by facility and measure."""
    rows = [
        (facility_id, measure, readings, baseline["rejected"].get(measure, 0))
        for facility_id, baseline in baselines.items()
        for measure, readings in baseline["readings"].items()
    ]
    counts = pd.DataFrame(rows, columns=["facility_id", "measure", "readings", "rejected"])
    return counts.set_index(["facility_id", "measure"]).astype(float)


def entries_of(baselines: Mapping[str, Any]) -> pd.Series:
    """By facility and feed."""
    rows = [
        (facility_id, feed, entries)
        for facility_id, baseline in baselines.items()
        for feed, entries in baseline["entries"].items()
    ]
    counts = pd.DataFrame(rows, columns=["facility_id", "feed", "entries"])
    return counts.set_index(["facility_id", "feed"]).entries.astype(float)
