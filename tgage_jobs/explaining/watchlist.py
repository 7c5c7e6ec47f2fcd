"""Whom to look at: the top band, and those who got worse."""

from collections.abc import Sequence

import pandas as pd

from tgage_jobs.explaining.changes import Earlier, rises
from tgage_jobs.explaining.explainer import TOP_BAND, ExplainedClock

_LEAST_IN_A_FACILITY = 5.0  # Years. Someone is the highest even where everyone is well.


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
    listed = residents[["resident_id"]].assign(
        top_band=scored >= _top_band(clock, residents, scored)
    )
    changes = {earlier.days: rises(clock, residents, dates, earlier) for earlier in earlier_days}
    for days, change in changes.items():
        listed[f"rise_{days}d"] = change.rise.reindex(listed.index)
    largest = pd.concat(changes.values()).sort_values("rise", kind="stable")
    listed["measures_moved"] = largest.moved.groupby(level=0).last().reindex(listed.index)
    return listed[listed.top_band | listed.index.isin(largest.index)]


def _top_band(
    clock: ExplainedClock, residents: pd.DataFrame, scored: pd.Series
) -> float | pd.Series:
    if clock.explainer and clock.explainer.top_band is not None:
        return clock.explainer.top_band
    # A starter or a formula has no cohort from this site, and a survey's band would list too many.
    by_facility = scored.groupby(residents.facility_id).transform("quantile", 1 - TOP_BAND)
    return by_facility.clip(lower=_LEAST_IN_A_FACILITY)
