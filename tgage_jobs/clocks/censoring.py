"""What to do about residents whose follow-up ended before the horizon."""

import numpy as np
import pandas as pd

from tgage_jobs.clocks.interface import DAYS_PER_YEAR, HORIZONS
from tgage_jobs.errors import TooFewDeathsError

HORIZON = HORIZONS[-1]
MIN_DEATHS = 50
MIN_REACHING_HORIZON = 50
MORE_DEATHS = "Load earlier stays, or fill resident.death_date from a death registry."


def count_deaths(rows: pd.DataFrame) -> int:
    """Residents who died. One death may end several rows."""
    return int(rows.loc[rows["died"].to_numpy(bool), "resident_id"].nunique())


def counts(rows: pd.DataFrame) -> dict[str, int]:
    residents = rows["resident_id"].nunique()
    return {"rows": len(rows), "residents": residents, "deaths": count_deaths(rows)}


def years_to_calendar_end(rows: pd.DataFrame) -> np.ndarray:
    """From each index date to the last day on which anyone was followed."""
    start = (rows["index_date"] - rows["index_date"].min()).dt.days.to_numpy(float)
    end = np.round(start + rows["time"].to_numpy(float) * DAYS_PER_YEAR).max()
    return (end - start) / DAYS_PER_YEAR


def lost_share(cohort: pd.DataFrame) -> float:
    """The share of rows whose resident left, for a fate unknown, within the horizon."""
    return float((cohort["lost"] & (cohort["time"] < HORIZON)).mean())


def refuse_short_follow_up(cohort: pd.DataFrame) -> None:
    """A risk at a horizon that hardly anyone reached would be a guess."""
    reached = cohort.loc[cohort["time"] >= HORIZON, "resident_id"].nunique()
    if reached < MIN_REACHING_HORIZON:
        raise TooFewDeathsError(
            f"Cannot fit a {HORIZON}-year risk: {reached:,} of {cohort['resident_id'].nunique():,} "
            f"residents were followed that long, and {MIN_REACHING_HORIZON} are needed. "
            "Load earlier stays, or fill resident.followed_until from a death registry."
        )


def still_followed(time: np.ndarray, died: np.ndarray, until: np.ndarray) -> np.ndarray:
    """G: the Kaplan-Meier probability of not being censored before each time in `until`."""
    ends, position, ending = np.unique(time, return_inverse=True, return_counts=True)
    deaths = np.bincount(position, weights=died)
    # A death comes before a censoring of the same day, so the dead are not at risk of that one.
    at_risk = ending[::-1].cumsum()[::-1] - deaths
    curve = np.cumprod(1 - (ending - deaths) / np.maximum(at_risk, 1))
    return np.append(1.0, curve)[np.searchsorted(ends, until)]


def unbiased_context(cohort: pd.DataFrame, cap: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """At most `cap` distinct rows, shuffled, whose labels are spread as if nobody were censored.

    A label is 0, 1 or 2 for a death in the first, second or third year, and 3 for a survivor.
    Rows qualify once their three years have passed by the calendar and their outcome is known.
    Each is then kept with a probability in proportion to 1 / G(min(time, 3)).
    """
    refuse_short_follow_up(cohort)
    mature = cohort[years_to_calendar_end(cohort) >= HORIZON]
    time, died = mature["time"].to_numpy(float), mature["died"].to_numpy(bool)
    labels = np.where(died, np.searchsorted(HORIZONS, time), len(HORIZONS))

    # One systematic draw along the labels gives each its due share, to within a row.
    rng = np.random.default_rng(seed)
    known = rng.permutation(np.flatnonzero(died | (time >= HORIZON)))
    known = known[np.argsort(labels[known], kind="stable")]
    weights = 1 / still_followed(time, died, np.minimum(time[known], HORIZON))
    chances = weights * min(1 / weights.max(), cap / weights.sum())
    drawn = np.diff(np.floor(chances.cumsum() + rng.random()), prepend=0) > 0
    chosen = rng.permutation(known[drawn])[:cap]
    return mature.iloc[chosen], labels[chosen]
