"""Everything that one shard of a night reads from the mirror."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.warehouse import census
from tgage_jobs.warehouse.features import input_table
from tgage_jobs.warehouse.history import entry_counts, forget_silent_feeds, history_table
from tgage_jobs.warehouse.mirror import Mirror
from tgage_jobs.warehouse.readings import Readings
from tgage_jobs.warehouse.rhythms import feed_rhythms


@dataclass(frozen=True)
class Tonight:
    as_of: date
    facility_ids: list[str]
    residents: pd.DataFrame  # The census, with a column for each input.
    latest: pd.DataFrame  # By resident and measure.
    reading_days: pd.DataFrame
    feed_rhythms: pd.DataFrame
    quarantine: pd.DataFrame
    # The last accepted night, as the mirror has it now. Counting the same residents' rows of the
    # same days again shows a loss exactly, however small the facility and whoever has left since.
    recount: pd.Series
    entry_recount: pd.Series
    vanished: pd.DataFrame

    @property
    def is_measured(self) -> pd.Series:
        return self.residents[list(MEASURES)].notna().any(axis=1)


def extract(mirror: Mirror, facility_ids: list[str], accepted_census: pd.DataFrame) -> Tonight:
    residents = census.in_residence(mirror, facility_ids)
    readings = Readings(mirror, residents)
    latest = readings.latest()
    quarantine = readings.rejected(latest.subject[latest.rejected + latest.struck_out > 0].unique())
    whose = residents[["facility_id", "resident_id"]]
    residents = residents.join(input_table(mirror, residents, latest))
    forget_silent_feeds(residents)
    return Tonight(
        as_of=mirror.as_of,
        facility_ids=facility_ids,
        residents=residents,
        latest=latest.join(whose, on="subject").astype({"measure": str}),
        reading_days=readings.days(),
        feed_rhythms=feed_rhythms(mirror, whose),
        quarantine=quarantine.join(whose, on="subject").drop(columns="subject"),
        recount=Readings(mirror, accepted_census).counts(),
        entry_recount=entry_counts(accepted_census.join(history_table(mirror, accepted_census))),
        vanished=census.vanished(mirror, accepted_census),
    )
