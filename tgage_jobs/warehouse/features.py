"""One value for each subject and input. Training and scoring both come through here."""

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.catalogue.inputs import INPUTS, TRENDS
from tgage_jobs.warehouse.history import history_table
from tgage_jobs.warehouse.latest import latest_values, latest_with_trends
from tgage_jobs.warehouse.mirror import Mirror
from tgage_jobs.warehouse.readings import summarise

_FLUCTUATING = [name for name, measure in MEASURES.items() if measure.fluctuates]
_LIFETIME_DAYS = 365 * 120
# Finer than any instrument, and coarse enough to hide the noise of a unit conversion.
_DECIMALS = 6


def measure_table(mirror: Mirror, subjects: pd.DataFrame, latest: pd.DataFrame) -> pd.DataFrame:
    """A column for each measure, on the subjects' index. `latest` is from `latest_values`."""
    values = _spread(subjects, latest, steadied(latest))
    days_ago = _spread(subjects, latest, latest.days_ago)

    # Height is taken at admission and seldom again, while weight is taken monthly.
    needs_bmi = values.weight.notna() & ~(days_ago.bmi <= days_ago.weight)
    unmeasured = subjects[needs_bmi & values.height.isna()]
    if len(unmeasured):
        [old] = summarise(
            mirror, unmeasured, latest_values, window_days=_LIFETIME_DAYS, measures=["height"]
        )
        values.loc[old.subject, "height"] = old.latest.to_numpy()
    bmi = values.weight / (values.height / 100) ** 2
    values["bmi"] = values.bmi.mask(needs_bmi & bmi.between(*MEASURES["bmi"].possible), bmi)
    return values.round(_DECIMALS)


def with_measures(mirror: Mirror, subjects: pd.DataFrame) -> pd.DataFrame:
    [latest] = summarise(mirror, subjects, latest_values)
    return subjects.join(measure_table(mirror, subjects, latest))


def input_table(mirror: Mirror, subjects: pd.DataFrame, latest: pd.DataFrame) -> pd.DataFrame:
    """A column for each of `INPUTS`. Whole facilities then go through `forget_silent_feeds`."""
    tables = [
        measure_table(mirror, subjects, latest),
        _trend_table(subjects, latest),
        history_table(mirror, subjects),
    ]
    return pd.concat(tables, axis=1)


def with_inputs(mirror: Mirror, subjects: pd.DataFrame) -> pd.DataFrame:
    [latest] = summarise(mirror, subjects, latest_with_trends)
    return subjects.join(input_table(mirror, subjects, latest))


def steadied(latest: pd.DataFrame) -> pd.Series:
    """One reading of pulse or pressure is noisy. The median of three shrugs off an odd one."""
    median = np.median(latest[["latest", "previous", "third"]].to_numpy(), axis=1)
    return latest.latest.mask(latest.measure.isin(_FLUCTUATING) & latest.third.notna(), median)


def _trend_table(subjects: pd.DataFrame, latest: pd.DataFrame) -> pd.DataFrame:
    now = _spread(subjects, latest, steadied(latest))
    recently = _spread(subjects, latest, latest.recently)
    formerly = _spread(subjects, latest, latest.formerly.fillna(latest.recently))
    trends = {}
    for name, measure in TRENDS.items():
        then = recently if name.endswith("_recent") else formerly
        if INPUTS[name].unit != "%":
            trends[name] = now[measure] - then[measure]
            continue
        ratio = now[measure] / then[measure]
        if measure == "weight":
            ratio = ratio.fillna(now.bmi / then.bmi)
        trends[name] = 100 * (ratio - 1)
    return pd.DataFrame(trends).round(_DECIMALS)


def _spread(subjects: pd.DataFrame, latest: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    table = np.full((len(subjects), len(MEASURES)), np.nan)
    table[subjects.index.get_indexer(latest.subject), latest.measure.cat.codes] = values
    return pd.DataFrame(table, index=subjects.index, columns=list(MEASURES))
