"""Everything that a shard publishes about its scores, besides the scores."""

from collections.abc import Mapping, Sequence

import pandas as pd

from tgage_jobs.explaining.changes import Earlier
from tgage_jobs.explaining.drivers import drivers, observation_dates, with_range_and_dates
from tgage_jobs.explaining.explainer import ExplainedClock
from tgage_jobs.explaining.watchlist import watchlist


class ExplainedNight:
    """`scores` has a row for each resident and clock, in the residents' order."""

    def __init__(
        self,
        clocks: Mapping[str, ExplainedClock],
        residents: pd.DataFrame,
        latest: pd.DataFrame,
        scores: pd.DataFrame,
    ) -> None:
        self._clocks = clocks
        self._residents = residents
        self._dates = observation_dates(residents, latest)
        self._scores = {
            name: scores[scores.clock == name].set_axis(residents.index) for name in clocks
        }

    def scores(self) -> pd.DataFrame:
        each = [
            with_range_and_dates(self._scores[name], clock, self._residents, self._dates)
            for name, clock in self._clocks.items()
        ]
        return pd.concat(each, ignore_index=True)

    def drivers(self, clock: str, resident_ids: pd.Series) -> pd.DataFrame:
        at = pd.Index(self._residents.resident_id).get_indexer(resident_ids)
        accelerations = self._scores[clock].age_acceleration.to_numpy()[at]
        return drivers(
            self._clocks[clock], self._residents.iloc[at], accelerations, self._dates.iloc[at]
        )

    def watchlist(self, clock: str, earlier_days: Sequence[Earlier]) -> pd.DataFrame:
        accelerations = self._scores[clock].age_acceleration
        return watchlist(
            self._clocks[clock], self._residents, accelerations, self._dates, earlier_days
        )
