"""A cohort with what the paper's Table I and its clinical indices need besides."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial

import pandas as pd

from tgage_jobs.progress import track
from tgage_jobs.warehouse.cohort import Cohort, extract_cohort
from tgage_jobs.warehouse.mirror import Mirror, read_mirror
from tgage_jobs.warehouse.reading_tallies import lab_days
from tgage_jobs.warehouse.readings import summarise
from tgage_jobs.warehouse.servers import Warehouse
from tgage_jobs.warehouse.subjects import query_subjects

_ROWS_A_BATCH = 20_000


def extract_study_cohort(warehouse: Warehouse, as_of: date) -> Cohort:
    """Rows gain the columns of `care_counts`; encounters gain `days` and `state`."""

    def extended(
        frame: pd.DataFrame, step: str, read: Callable[[pd.DataFrame, Mirror], pd.DataFrame]
    ) -> pd.DataFrame:
        batches = [
            read_mirror(warehouse, as_of, step, partial(read, frame[at : at + _ROWS_A_BATCH]))
            for at in track(range(0, len(frame) or 1, _ROWS_A_BATCH), "Reading the records")
        ]
        return frame.join(pd.concat(batches))

    cohort = extract_cohort(warehouse, as_of)
    return replace(
        cohort,
        encounters=extended(cohort.encounters, "measure the stays", _stay_lengths),
        rows=extended(cohort.rows, "count conditions and care", care_counts),
    )


def care_counts(subjects: pd.DataFrame, mirror: Mirror) -> pd.DataFrame:
    """`conditions` up to the index date; `lab_days` and `internal_transfers` in the year to it."""
    found = [
        query_subjects(mirror, "condition_count", subjects),
        *summarise(mirror, subjects, lab_days),
        query_subjects(mirror, "internal_transfer_count", subjects),
    ]
    counts = [each.set_index("subject").reindex(subjects.index, fill_value=0) for each in found]
    return pd.concat(counts, axis=1)


def _stay_lengths(encounters: pd.DataFrame, mirror: Mirror) -> pd.DataFrame:
    key = ["resident_id", "facility_id", "admitted_on"]
    found = mirror.query("stay_length", resident_ids=encounters.resident_id.unique().tolist())
    return encounters[key].join(found.set_index(key), on=key).drop(columns=key)
