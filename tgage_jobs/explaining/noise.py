"""How far a score moves between two days when nothing about the resident has changed."""

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.catalogue.inputs import INPUTS, TRENDS
from tgage_jobs.explaining.curves import Curves

# Standard deviations of one person's readings. They are model-labelled: plausible, not surveyed.
_IN_OWN_UNIT = {"pulse": 6.0, "sbp": 11.0, "dbp": 7.0, "height": 1.0}
_IN_PROPORTION = {"weight": 0.012, "bmi": 0.012, "creatinine": 0.07}
_OF_SPREAD = 0.4  # Any other measure, as a part of the standard deviation between residents.
_MEDIAN_OF_THREE = 0.67
_LOWER_QUARTILE, _UPPER_QUARTILE = 3, 5  # Among the knots.


def noise_in_change(
    curves: Curves, rows: pd.DataFrame, is_new: np.ndarray, steadied: pd.DataFrame
) -> np.ndarray:
    """The standard deviation, in years, of the change that reading the `is_new` inputs again gives.

    `steadied` says, for each measure, whether both days' values are medians of three.
    """
    values = curves.values(rows)
    spreads = (curves.knots[:, _UPPER_QUARTILE] - curves.knots[:, _LOWER_QUARTILE]) / 1.349
    spread_of = dict(zip(curves.inputs, spreads, strict=True))
    steps = np.zeros(values.shape)
    sources = [TRENDS.get(name, name) for name in curves.inputs]
    for number, (name, source) in enumerate(zip(curves.inputs, sources, strict=True)):
        if source in _IN_PROPORTION:
            is_percent = name in TRENDS and INPUTS[name].unit == "%"
            steps[:, number] = _IN_PROPORTION[source] * (100 if is_percent else values[:, number])
        elif source in MEASURES:
            steps[:, number] = _IN_OWN_UNIT.get(source, _OF_SPREAD * spread_of.get(source, 0))
        if source in steadied:
            steps[steadied[source].to_numpy(), number] *= _MEDIAN_OF_THREE

    # Two steps each way, because a curve may be flat at the value and steep close by.
    swing = (curves.heights_at(values + 2 * steps) - curves.heights_at(values - 2 * steps)) / 4
    swing = np.nan_to_num(np.abs(swing)) * is_new * curves.gains(rows, curves.terms(rows))
    # One reading moves its measure and that measure's trends together; so do the two pressures.
    readings = np.array([{"bmi": "weight", "dbp": "sbp"}.get(name, name) for name in sources])
    by_reading = swing @ (readings[:, None] == np.unique(readings))
    return np.sqrt(2 * (by_reading**2).sum(axis=1))
