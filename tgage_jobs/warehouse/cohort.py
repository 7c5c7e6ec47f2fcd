"""The rows that a clock is fitted on."""

import math
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.clocks.censoring import counts
from tgage_jobs.progress import track
from tgage_jobs.warehouse.features import with_inputs
from tgage_jobs.warehouse.frames import packed, unpacked
from tgage_jobs.warehouse.history import feed_entries, forget_feeds, unknown_feeds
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
    size: dict[str, int]  # Rows, residents and deaths, before any sampling.


class _Batch(NamedTuple):
    encounters: bytes
    rows: bytes
    outline: pd.DataFrame  # The little of each row that must be judged across batches.
    left_out: dict[str, int]
    faulty_records: int
    size: dict[str, int]


def extract_cohort(warehouse: Warehouse, as_of: date, most_measured: float = math.inf) -> Cohort:
    """Where more rows than `most_measured` have a measure, `rows` is of a sample of residents."""
    step = "extract the cohort"
    resident_ids = read_mirror(warehouse, as_of, step, _admitted)
    starts = range(0, len(resident_ids) or 1, _RESIDENTS_A_BATCH)

    def read(at: int) -> _Batch:
        some = resident_ids[at : at + _RESIDENTS_A_BATCH].to_pylist()
        return read_mirror(warehouse, as_of, step, partial(_batch, some))

    with read_ahead(read, starts) as found:
        batches = list(track(found, "Reading the cohort", len(starts)))
    outline = pd.concat([batch.outline for batch in batches], ignore_index=True)
    keep = outline.draw.to_numpy() * outline.is_measured.sum() <= most_measured
    rows = unpacked([batch.rows for batch in batches], keep)
    forget_feeds(rows, unknown_feeds(outline)[keep])
    return Cohort(
        unpacked([batch.encounters for batch in batches]),
        rows,
        _totals([batch.left_out for batch in batches]),
        sum(batch.faulty_records for batch in batches),
        _totals([batch.size for batch in batches]),
    )


def _admitted(mirror: Mirror) -> pa.Array:
    """As Python's own strings, a million ids would hold memory that is never given back."""
    return pa.array(sorted(mirror.query("admitted_resident").resident_id), pa.string())


def _totals(parts: list[dict[str, int]]) -> dict[str, int]:
    return {name: int(total) for name, total in pd.DataFrame(parts).sum().items()}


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
    rows = with_inputs(mirror, _usable(landmarks)).astype(dict.fromkeys(INPUTS, "float32"))
    outline = feed_entries(rows).assign(
        is_measured=rows[list(MEASURES)].notna().any(axis=1),
        # From 0 to 1, and the same for a resident in every refit.
        draw=pd.util.hash_pandas_object(rows.resident_id, index=False) / 2.0**64,
    )
    return _Batch(
        packed(_usable(admissions)),
        packed(rows),
        outline,
        landmarks.obstacle.value_counts().to_dict(),
        int(landmarks.has_faulty_record.sum()),
        counts(rows),
    )


def _usable(occasions: pd.DataFrame) -> pd.DataFrame:
    return occasions[occasions.obstacle.isna()].drop(columns=["obstacle", "has_faulty_record"])
