"""The rows that a clock is fitted on."""

from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import NamedTuple

import pandas as pd

from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.progress import track
from tgage_jobs.warehouse.features import with_inputs
from tgage_jobs.warehouse.frames import packed, unpacked
from tgage_jobs.warehouse.history import forget_silent_feeds
from tgage_jobs.warehouse.mirror import Mirror, read_mirror
from tgage_jobs.warehouse.read_ahead import read_ahead
from tgage_jobs.warehouse.servers import Warehouse

# Each batch is one transaction, short enough for a standby to let it finish.
_RESIDENTS_A_BATCH = 10_000
_MOST_ANNIVERSARIES = 60


@dataclass(frozen=True)
class Cohort:
    """`encounters` has each stay from its admission; `rows` has each index date, with inputs."""

    encounters: pd.DataFrame
    rows: pd.DataFrame
    left_out: dict[str, int]  # Index dates, by reason.
    faulty_records: int


class _Batch(NamedTuple):
    encounters: pd.DataFrame
    rows: bytes
    left_out: dict[str, int]
    faulty_records: int


def extract_cohort(warehouse: Warehouse, as_of: date) -> Cohort:
    step = "extract the cohort"
    admitted = read_mirror(warehouse, as_of, step, lambda mirror: mirror.query("admitted_resident"))
    resident_ids = sorted(admitted.resident_id)
    starts = range(0, len(resident_ids) or 1, _RESIDENTS_A_BATCH)

    def read(at: int) -> _Batch:
        some = resident_ids[at : at + _RESIDENTS_A_BATCH]
        return read_mirror(warehouse, as_of, step, partial(_batch, some))

    with read_ahead(read, starts) as found:
        batches = list(track(found, "Reading the cohort", len(starts)))
    left_out = pd.DataFrame([batch.left_out for batch in batches]).sum()
    rows = unpacked([batch.rows for batch in batches])
    forget_silent_feeds(rows)
    return Cohort(
        pd.concat([batch.encounters for batch in batches], ignore_index=True),
        rows,
        {reason: int(count) for reason, count in left_out.items()},
        sum(batch.faulty_records for batch in batches),
    )


def _batch(resident_ids: list[str], mirror: Mirror) -> _Batch:
    def occasions(landmark_days: int, anniversaries: int) -> pd.DataFrame:
        return mirror.query(
            "cohort",
            using={"occasion": "landmark"},
            resident_ids=resident_ids,
            landmark_days=landmark_days,
            anniversaries=anniversaries,
            min_age=mirror.settings.min_age,
            deaths_complete_through=mirror.settings.deaths_complete_through,
        ).sort_values(["resident_id", "index_date"], ignore_index=True)

    admissions = occasions(landmark_days=0, anniversaries=0)
    landmarks = occasions(mirror.settings.landmark_days, _MOST_ANNIVERSARIES)
    return _Batch(
        _usable(admissions),
        packed(with_inputs(mirror, _usable(landmarks)).astype(dict.fromkeys(INPUTS, "float32"))),
        landmarks.obstacle.value_counts().to_dict(),
        int(landmarks.has_faulty_record.sum()),
    )


def _usable(occasions: pd.DataFrame) -> pd.DataFrame:
    return occasions[occasions.obstacle.isna()].drop(columns=["obstacle", "has_faulty_record"])
