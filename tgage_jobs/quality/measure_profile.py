"""The frame that expectations/features/measures.json judges: a row a facility and measure."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.quality.baselines import counts_of, entries_of
from tgage_jobs.quality.shares import share
from tgage_jobs.warehouse.tonight import Tonight

_MEASURE = ["facility_id", "measure"]
_ALL = "all readings"
# A change shows first in the newest readings; a year's would hide it for months.
_NEWEST_RESIDENTS = 8
_JUMPS = {name: measure.jump for name, measure in MEASURES.items() if measure.jump}


def measure_profile(
    tonight: Tonight, baselines: Mapping[str, Any], published: pd.DataFrame
) -> pd.DataFrame:
    before = counts_of(baselines)
    recount = tonight.recount.reindex(before.index)
    kept = [
        _rows_kept(_in_all(before.readings), _in_all(recount), fewest_lost=5),
        _rows_kept(before.readings, recount, fewest_lost=10),
        _rows_kept(entries_of(baselines), tonight.entry_recount, fewest_lost=5),
    ]
    parts = [
        pd.concat(kept),
        _newly_rejected(tonight.latest, before.rejected / before.readings),
        _jumps(tonight, published),
    ]
    return pd.concat(parts, axis=1).astype(float).rename_axis(["facility_id", "subject"])


def _rows_kept(before: pd.Series, recount: pd.Series, fewest_lost: int) -> pd.DataFrame:
    now = recount.reindex(before.index).astype(float).fillna(0)
    kept = 1 - share(before - now, before, fewest_lost)
    rows = pd.DataFrame({"rows_before": before, "rows_now": now, "rows_kept": kept})
    return rows.rename_axis(_MEASURE)


def _in_all(counts: pd.Series) -> pd.Series:
    totals = counts.groupby("facility_id").sum().to_frame("rows").assign(measure=_ALL)
    return totals.set_index("measure", append=True).rows


def _newly_rejected(latest: pd.DataFrame, share_before: pd.Series) -> pd.DataFrame:
    tried = latest.assign(
        days_ago=np.fmin(latest.days_ago, latest.rejected_days_ago),
        is_rejected=latest.rejected_days_ago < latest.days_ago.fillna(np.inf),
    )
    newest = _newest(tried.dropna(subset="days_ago")).is_rejected
    found = pd.DataFrame({"rejected": newest.sum(), "measured": newest.size()})
    # A measure that has always been half unusable has not changed.
    was_usable = ~(share_before.reindex(found.index) >= 0.25)
    return found.assign(rejected_share=share(found.rejected, found.measured).where(was_usable))


def _jumps(tonight: Tonight, published: pd.DataFrame) -> pd.DataFrame:
    """Compares residents with themselves, so that who is in the building does not matter."""
    rows = tonight.latest[tonight.latest.measure.isin(_JUMPS)]
    rows = rows.merge(published, how="left", on=["resident_id", "measure"])
    table = tonight.residents[list(MEASURES)]
    value = table.to_numpy()[
        table.index.get_indexer(rows.subject), table.columns.get_indexer(rows.measure)
    ]
    # The first sees a change from one day on; the second, old rows that were rewritten.
    onward = _log_ratio(rows.latest, rows.previous)
    rewritten = _log_ratio(value, rows.published).where(value != rows.published)
    change = onward.where(onward.abs() >= rewritten.abs().fillna(0), rewritten)
    limit = np.log(rows.measure.map(_JUMPS).astype(float))
    newest = _newest(rows.assign(up=change > limit, down=change < -limit)[change.notna()])
    jumped, compared = np.maximum(newest.up.sum(), newest.down.sum()), newest.size()
    return pd.DataFrame(
        {"jumped": jumped, "compared": compared, "jumped_share": share(jumped, compared)}
    )


def _log_ratio(now: pd.Series | np.ndarray, then: pd.Series) -> pd.Series:
    ratio = now / then.where(then > 0)
    return np.log(ratio.where(ratio > 0))


def _newest(rows: pd.DataFrame) -> pd.api.typing.DataFrameGroupBy:
    in_order = rows.sort_values(["days_ago", "subject"])
    return in_order.groupby(_MEASURE).head(_NEWEST_RESIDENTS).groupby(_MEASURE)
