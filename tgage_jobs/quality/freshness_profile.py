"""The frame that expectations/mirror/freshness.json judges: a row a facility and feed.

A feed is overdue by its own rhythm: daily vitals after three days, monthly labs after two months.
"""

import numpy as np
import pandas as pd

from tgage_jobs.warehouse.rhythms import RHYTHM_DAYS, SHORTEST_SILENCE
from tgage_jobs.warehouse.tonight import Tonight

_FEED = ["facility_id", "subject"]
_FEWEST_GAPS = 8
_SHORTEST_ALLOWANCE = 3
# Where the rhythm is one resident's, a spell in hospital looks like a feed that stopped.
_SHORTEST_ALLOWANCE_FOR_ONE = 45
# A national chain has about a million gaps between entries in a year.
_CHANCE = 1e-7


def freshness_profile(tonight: Tonight) -> pd.DataFrame:
    feeds = pd.concat([_readings(tonight.reading_days), entry_profile(tonight.feed_rhythms)])
    last_on = np.datetime64(tonight.as_of) - feeds.silent_days.to_numpy("timedelta64[D]")
    return feeds.assign(last_on=last_on.astype(str), overdue=feeds.silent_days / feeds.allowed_days)


def entry_allowance(earlier_days: pd.Series, longest_gap: pd.Series) -> pd.Series:
    """The longest believable silence of a feed that had entries on so many days of a year.

    If n entries fell at random in T days, s more days pass without one with chance (1 + s/T)^-n,
    whatever the rate. So few entries allow years. The longest gap allows for entries in batches.
    """
    by_chance = RHYTHM_DAYS * (_CHANCE ** (-1 / earlier_days) - 1)
    return np.maximum(by_chance, 2 * longest_gap).clip(lower=SHORTEST_SILENCE)


def entry_profile(rhythms: pd.DataFrame) -> pd.DataFrame:
    rows = rhythms.assign(
        subject=rhythms.feed,
        allowed_days=entry_allowance(rhythms.earlier_days, rhythms.longest_gap),
        scope=np.where(rhythms.is_operators, "in any facility", "here"),
    )
    # The operator's silence counts only once it is overdue, and then says more than a facility's.
    rows = rows[~rows.is_operators | (rows.silent_days > rows.allowed_days)]
    rows = rows.sort_values("is_operators").drop_duplicates(_FEED, keep="last")
    return rows.set_index(_FEED).sort_index()[["silent_days", "allowed_days", "scope"]]


def _readings(reading_days: pd.DataFrame) -> pd.DataFrame:
    days = reading_days.assign(subject=np.where(reading_days.is_lab, "labs", "vitals"))
    silent_days = days.groupby(_FEED).days_ago.min()
    allowed_days = np.fmin(
        _reading_allowance(days[days.is_shared], _SHORTEST_ALLOWANCE).reindex(silent_days.index),
        _reading_allowance(days, _SHORTEST_ALLOWANCE_FOR_ONE),
    )
    return pd.DataFrame({"silent_days": silent_days, "allowed_days": allowed_days, "scope": "here"})


def _reading_allowance(days: pd.DataFrame, shortest: int) -> pd.Series:
    days = days.sort_values("days_ago")
    gaps = days.assign(gap=days.groupby(_FEED).days_ago.diff()).groupby(_FEED).gap
    # Generous, because among thousands of facilities a rare gap happens somewhere every night.
    allowed = (2 * gaps.mean() + 10 * gaps.std()).clip(lower=shortest)
    return allowed.where(gaps.count() >= _FEWEST_GAPS).astype(float)
