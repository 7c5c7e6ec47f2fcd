"""Whom to look at: the top band, and those who got worse."""

from collections.abc import Sequence

import pandas as pd

from tgage_jobs.explaining.changes import Earlier, rises
from tgage_jobs.explaining.explainer import ExplainedClock

TOP_BAND_OF_A_FORMULA = 10.0  # Years. A clock that is never fitted has no cohort to rank.


def watchlist(
    clock: ExplainedClock,
    residents: pd.DataFrame,
    accelerations: pd.Series,
    dates: pd.DataFrame,
    earlier_days: Sequence[Earlier],
) -> pd.DataFrame:
    """A row for each listed resident. `accelerations` is NaN for those with no score."""
    scored = accelerations.dropna()
    residents, dates = residents.loc[scored.index], dates.loc[scored.index]
    top_band = clock.explainer.top_band if clock.explainer else TOP_BAND_OF_A_FORMULA
    listed = residents[["resident_id"]].assign(top_band=scored >= top_band)
    changes = {earlier.days: rises(clock, residents, dates, earlier) for earlier in earlier_days}
    for days, change in changes.items():
        listed[f"rise_{days}d"] = change.rise.reindex(listed.index)
    largest = pd.concat(changes.values()).sort_values("rise", kind="stable")
    listed["measures_moved"] = largest.moved.groupby(level=0).last().reindex(listed.index)
    return listed[listed.top_band | listed.index.isin(largest.index)]
