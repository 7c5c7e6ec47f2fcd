"""A look at the mirror for someone who is connecting it. It writes nothing, and needs no model."""

from dataclasses import dataclass
from datetime import date, timedelta

import pandas as pd

from tgage_jobs.catalogue import MEASURES, PAPER_MEASURES, Catalogue
from tgage_jobs.catalogue.gaps import Gaps, find_gaps
from tgage_jobs.progress import step
from tgage_jobs.quality.freshness_profile import entry_profile
from tgage_jobs.quality.whole_mirror import check_mirror
from tgage_jobs.relations import RELATIONS
from tgage_jobs.warehouse import census
from tgage_jobs.warehouse.features import measure_table
from tgage_jobs.warehouse.indexes import missing_indexes
from tgage_jobs.warehouse.latest import latest_values
from tgage_jobs.warehouse.mirror import Mirror, read_mirror
from tgage_jobs.warehouse.reading_tallies import rejections
from tgage_jobs.warehouse.readings import summarise
from tgage_jobs.warehouse.rhythms import feed_rhythms
from tgage_jobs.warehouse.servers import Warehouse
from tgage_jobs.warehouse.subjects import query_subjects

# Enough to give any share to within a point.
_MOST_RESIDENTS_READ = 10_000


@dataclass(frozen=True)
class Checkup:
    """From `read` on, the figures are of that many residents, a sample at a large site."""

    as_of: date
    catalogue: Catalogue
    omitted: dict[str, list[str] | None]  # Optional columns by relation. None: the whole relation.
    indexes: list[str]
    in_residence: int
    facilities: int
    unlisted_facilities: int
    obstacles: dict[str, int]
    read: int
    records: dict[str, int]  # The columns of sql/extract/record_count.sql.
    stalled: dict[str, date]  # The last entry of each feed that has stopped in every facility.
    paper_measures: pd.Series  # How many each resident has.
    coverage: pd.DataFrame  # By measure: residents, rejected, reason.
    gaps: Gaps

    @property
    def fault(self) -> str | None:
        """Why a night would score nobody."""
        if not self.in_residence:
            return f"Nobody is in residence on {self.as_of}. Check the encounters, or give --as-of."
        if not self.coverage.residents.any():
            return (
                f"Nobody has a usable reading in the year to {self.as_of}. "
                "Check the observations, or give --as-of."
            )
        return None


def check(warehouse: Warehouse, as_of: date | None = None) -> Checkup:
    with step("Checking the mirror"):
        return read_mirror(
            warehouse, warehouse.settings.run_date(as_of), "check the mirror", _check
        )


def _check(mirror: Mirror) -> Checkup:
    check_mirror(mirror)
    residents = census.in_residence(mirror)
    listed = census.facilities(mirror).dropna(subset="name").index
    sample = residents.sample(min(len(residents), _MOST_RESIDENTS_READ), random_state=0)
    latest, rejected = summarise(mirror, sample, latest_values, rejections)
    is_measured = measure_table(mirror, sample, latest).notna()
    records = mirror.query("record_count", resident_ids=sample.resident_id.tolist())
    return Checkup(
        as_of=mirror.as_of,
        catalogue=mirror.catalogue,
        omitted=_omitted(mirror),
        indexes=missing_indexes(mirror),
        in_residence=len(residents),
        facilities=residents.facility_id.nunique(),
        unlisted_facilities=len({*residents.facility_id} - {*listed}),
        obstacles=residents.obstacle.value_counts().to_dict(),
        read=len(sample),
        records=records.iloc[0].to_dict(),
        stalled=_stalled(mirror, sample),
        paper_measures=is_measured[list(PAPER_MEASURES)].sum(axis=1),
        coverage=_coverage(is_measured, rejected),
        gaps=find_gaps(mirror.catalogue, query_subjects(mirror, "spelling_count", sample)),
    )


def _omitted(mirror: Mirror) -> dict[str, list[str] | None]:
    return {
        name: [column for column in relation.optional if (name, column) not in mirror.column_types]
        if name in mirror.relations
        else None
        for name, relation in RELATIONS.items()
    }


def _stalled(mirror: Mirror, residents: pd.DataFrame) -> dict[str, date]:
    rhythms = feed_rhythms(mirror, residents)
    overdue = entry_profile(rhythms[rhythms.is_operators]).silent_days
    return {feed: mirror.as_of - timedelta(days) for (_, feed), days in overdue.items()}


def _coverage(is_measured: pd.DataFrame, rejected: pd.DataFrame) -> pd.DataFrame:
    counts = (
        rejected.groupby(["measure", "reason"], observed=True).size().reset_index(name="readings")
    )
    by_measure = counts.sort_values(["readings", "reason"]).groupby("measure", observed=False)
    return pd.DataFrame(
        {
            "residents": is_measured.sum(),
            "rejected": by_measure.readings.sum(),
            "reason": by_measure.reason.last(),
        },
        index=list(MEASURES),
    )
