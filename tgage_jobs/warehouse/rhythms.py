"""When the diagnosis, medication and transfer feeds last grew, and how often they did before."""

import pandas as pd

from tgage_jobs.catalogue.inputs import FEEDS
from tgage_jobs.warehouse.mirror import Mirror

RHYTHM_DAYS = 365
# No shorter silence is held against a feed: an entry is often made days after its date.
SHORTEST_SILENCE = 14


def feed_rhythms(mirror: Mirror, residents: pd.DataFrame) -> pd.DataFrame:
    """The rows of feed_rhythm.sql for these residents' facilities.

    A facility has a second row for a feed, with `is_operators`, where the whole operator's feed
    may be silent. A recent entry for any of `residents` rules that out, and saves reading it all.
    """
    own = mirror.query(
        "feed_rhythm",
        using={"entry_day": "facility_entry_day"},
        resident_ids=residents.resident_id.tolist(),
        facility_ids=residents.facility_id.tolist(),
        window_days=RHYTHM_DAYS,
    )
    growing = set(own.feed[own.silent_days <= SHORTEST_SILENCE])
    operators = mirror.query(
        "feed_rhythm",
        using={"entry_day": "operator_entry_day"},
        feeds=[feed for feed in FEEDS if feed not in growing],
        window_days=RHYTHM_DAYS,
    )
    facilities = residents[["facility_id"]].drop_duplicates()
    shared = facilities.merge(operators.drop(columns="facility_id"), how="cross")
    return pd.concat(
        [own.assign(is_operators=False), shared.assign(is_operators=True)], ignore_index=True
    )
