"""Tonight's residents as the mirror now says they were, so that late corrections count.

Reading the year again for each earlier day would treble the night, so tonight's query brings the
earlier values with it. Only what has since grown over a year old is asked for here.
"""

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.explaining.changes import WINDOWS, Earlier
from tgage_jobs.warehouse.features import steadied
from tgage_jobs.warehouse.history import history_table
from tgage_jobs.warehouse.latest import latest_values
from tgage_jobs.warehouse.mirror import Mirror
from tgage_jobs.warehouse.readings import summarise
from tgage_jobs.warehouse.subjects import WINDOW_DAYS
from tgage_jobs.warehouse.tonight import Tonight

_FLUCTUATING = [name for name, measure in MEASURES.items() if measure.fluctuates]
_PAIR = ["subject", "measure"]


def extract(mirror: Mirror, tonight: Tonight) -> list[Earlier]:
    residents = tonight.residents[["resident_id", "facility_id", "index_date"]]
    latest = tonight.latest[tonight.latest.latest.notna()].set_index(_PAIR, drop=False)
    lacking = latest.subject[latest[f"latest_{max(WINDOWS)}"].isna()].unique()
    a_year_ago = _before(residents.loc[lacking], WINDOW_DAYS)
    [expired] = summarise(mirror, a_year_ago, latest_values, window_days=max(WINDOWS))
    expired = expired.astype({"measure": str}).set_index(_PAIR).reindex(latest.index)

    found = []
    for days in WINDOWS:
        then = latest.assign(
            latest=latest[f"latest_{days}"].fillna(expired.latest.where(expired.days_ago < days)),
            previous=latest[f"previous_{days}"],
            third=latest[f"third_{days}"],
        )
        measures = _by_measure(steadied(then), residents, list(MEASURES)).round(6)
        history = history_table(mirror, _before(residents, days))
        thirds = _by_measure(then.third + latest.third, residents, _FLUCTUATING)
        found.append(Earlier(days, measures.join(history), thirds.notna()))
    return found


def _before(residents: pd.DataFrame, days: int) -> pd.DataFrame:
    return residents.assign(index_date=residents.index_date - np.timedelta64(days, "D"))


def _by_measure(values: pd.Series, residents: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return values.unstack().reindex(index=residents.index, columns=names).astype(float)
