"""Everything that one shard of a night reads from the mirror."""

from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.explaining.changes import WINDOWS
from tgage_jobs.warehouse import census
from tgage_jobs.warehouse.features import input_table
from tgage_jobs.warehouse.history import entry_counts, forget_silent_feeds, history_table
from tgage_jobs.warehouse.latest import latest_for_a_night
from tgage_jobs.warehouse.mirror import Mirror
from tgage_jobs.warehouse.reading_tallies import charted_days, counts_by_measure, rejected_rows
from tgage_jobs.warehouse.readings import summarise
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
    newest = partial(latest_for_a_night, earlier_days=WINDOWS)
    latest, rejected, days = summarise(mirror, residents, newest, rejected_rows, charted_days)
    whose = residents[["facility_id", "resident_id"]]
    residents = residents.join(input_table(mirror, residents, latest))
    forget_silent_feeds(residents)
    return Tonight(
        as_of=mirror.as_of,
        facility_ids=facility_ids,
        residents=residents,
        latest=latest.join(whose, on="subject").astype({"measure": str}),
        feed_rhythms=feed_rhythms(mirror, whose),
        reading_days=_facility_days(days.join(whose.facility_id, on="subject")),
        quarantine=_dated(rejected, mirror.as_of).join(whose, on="subject").drop(columns="subject"),
        recount=counts_by_measure(mirror, accepted_census),
        entry_recount=entry_counts(accepted_census.join(history_table(mirror, accepted_census))),
        vanished=census.vanished(mirror, accepted_census),
    )


def _facility_days(days: pd.DataFrame) -> pd.DataFrame:
    """The days on which each facility had readings, and whether several residents did."""
    residents = days.groupby(["facility_id", "is_lab", "days_ago"]).size()
    return (residents > 1).rename("is_shared").reset_index()


def _dated(rejected: pd.DataFrame, as_of: date) -> pd.DataFrame:
    """A stored row is known by a hash of these columns, so their order and types are fixed."""
    observed_on = np.datetime64(as_of, "ms") - rejected.days_ago.to_numpy("timedelta64[D]")
    columns = ["observation_id", "observed_on", "code", "value", "unit", "reason", "subject"]
    return rejected.assign(observed_on=observed_on)[columns]
