"""The frame that expectations/mirror/freshness.json judges.

A feed is overdue by its own rhythm: daily vitals after three days, monthly labs after two months.
"""

import numpy as np
import pandas as pd

_FEED = ["facility_id", "subject"]
_FEWEST_GAPS = 8
_SHORTEST_ALLOWANCE = 3
# Where the rhythm is one resident's, a spell in hospital looks like a feed that stopped.
_SHORTEST_ALLOWANCE_FOR_ONE = 45


def freshness_profile(reading_days: pd.DataFrame) -> pd.DataFrame:
    days = reading_days.assign(subject=np.where(reading_days.is_lab, "labs", "vitals"))
    silent_days = days.groupby(_FEED).days_ago.min()
    allowed_days = np.fmin(
        _allowance(days[days.is_shared], _SHORTEST_ALLOWANCE).reindex(silent_days.index),
        _allowance(days, _SHORTEST_ALLOWANCE_FOR_ONE),
    )
    return pd.DataFrame(
        {
            "silent_days": silent_days,
            "allowed_days": allowed_days,
            "overdue": silent_days / allowed_days,
        }
    )


def _allowance(days: pd.DataFrame, shortest: int) -> pd.Series:
    days = days.sort_values("days_ago")
    gaps = days.assign(gap=days.groupby(_FEED).days_ago.diff()).groupby(_FEED).gap
    # Generous, because among thousands of facilities a rare gap happens somewhere every night.
    allowed = (2 * gaps.mean() + 10 * gaps.std()).clip(lower=shortest)
    return allowed.where(gaps.count() >= _FEWEST_GAPS).astype(float)
