"""For each subject and measure: the newest usable values, and how many rows were of no use."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.catalogue.inputs import TRENDS

# Only a reading from the last quarter may help to steady a measure that fluctuates.
_STEADYING_DAYS = 90
# BMI stands in for weight where a site charts only that.
_TRENDED = [*TRENDS.values(), "bmi"]
# Days before the latest reading. Under three weeks, a change in weight is mostly water.
_TREND_STARTS = {"recently": (21, 135), "formerly": (136, np.inf)}


def latest_values(readings: pd.DataFrame) -> pd.DataFrame:
    """A summary: `latest`, `previous` and `third`, and how many `days_ago` the latest was."""
    return pd.DataFrame(_Series(readings).latest())


def latest_with_trends(readings: pd.DataFrame) -> pd.DataFrame:
    """The same, with the medians that trends start from."""
    series = _Series(readings)
    return pd.DataFrame(series.latest() | series.trend_starts())


def latest_for_a_night(readings: pd.DataFrame, earlier_days: Iterable[int]) -> pd.DataFrame:
    """The same, with the watchlist's earlier values and the counts that the checks judge."""
    series = _Series(readings)
    earlier = {
        f"{name}_{days}": values
        for days in earlier_days
        for name, values in series.last_three(days).items()
    }
    return pd.DataFrame(series.latest() | series.trend_starts() | earlier | series.counts())


class _Series:
    """Each subject's readings of each measure, end to end: the usable first, the newest first."""

    def __init__(self, readings: pd.DataFrame) -> None:
        key = (readings.subject_number * len(MEASURES) + readings.measure.cat.codes).to_numpy()
        order = _newest_first(key, readings)
        self._starts = np.flatnonzero(np.diff(key[order], prepend=-1))
        self._sizes = np.diff(self._starts, append=len(key))
        self._firsts = readings[["subject_number", "measure"]].take(order[self._starts])
        self._value = readings.value.to_numpy()[order]
        self._days_ago = readings.days_ago.to_numpy(float)[order]
        self._is_struck_out = readings.is_struck_out.to_numpy()[order]
        self._is_usable = ~np.isnan(self._value)
        self._usable_count = self._count(self._is_usable)

    def latest(self) -> dict[str, np.ndarray]:
        whose = {name: column.array for name, column in self._firsts.items()}
        return whose | self.last_three(0) | {"days_ago": self._usable(self._days_ago, 0)}

    def last_three(self, days: int) -> dict[str, np.ndarray]:
        """As they stood that many days before."""
        since = self._count(self._is_usable & (self._days_ago < days))
        steadies = self._usable(self._days_ago, since + 2) < days + _STEADYING_DAYS
        return {
            "latest": self._usable(self._value, since),
            "previous": self._usable(self._value, since + 1),
            "third": np.where(steadies, self._usable(self._value, since + 2), np.nan),
        }

    def trend_starts(self) -> dict[str, np.ndarray]:
        number = np.repeat(np.arange(len(self._starts)), self._sizes)
        is_trended = self._firsts.measure.isin(_TRENDED).to_numpy()[number] & self._is_usable
        days_before = self._days_ago - self._days_ago[self._starts][number]
        medians = {}
        for name, (fewest, most) in _TREND_STARTS.items():
            within = is_trended & (days_before >= fewest) & (days_before <= most)
            median = pd.Series(self._value[within]).groupby(number[within]).median()
            medians[name] = median.reindex(range(len(self._starts))).to_numpy()
        return medians

    def counts(self) -> dict[str, np.ndarray]:
        is_rejected = ~self._is_usable & ~self._is_struck_out
        rejected_days_ago = np.where(is_rejected, self._days_ago, np.nan)
        return {
            "readings": self._sizes,
            "rejected": self._count(is_rejected),
            "rejected_days_ago": np.fmin.reduceat(rejected_days_ago, self._starts),
        }

    def _count(self, is_counted: np.ndarray) -> np.ndarray:
        return np.add.reduceat(is_counted, self._starts, dtype=np.int64)

    def _usable(self, column: np.ndarray, place: np.ndarray | int) -> np.ndarray:
        """The column at that place in each series; NaN where it has too few usable readings."""
        found = column.take(self._starts + place, mode="clip")
        return np.where(place < self._usable_count, found, np.nan)


def _newest_first(key: np.ndarray, readings: pd.DataFrame) -> np.ndarray:
    """At the same time an amendment beats its original, and then the greatest id wins."""
    ties = ["moment", "is_amendment", "observation_id", "value"]
    table = pa.table(
        {"key": 2 * key + readings.value.isna().to_numpy()}
        | {name: readings[name] for name in ties}
    )
    order = [("key", "ascending"), *((name, "descending") for name in ties)]
    return pc.sort_indices(table, order).to_numpy().astype(np.int64)
