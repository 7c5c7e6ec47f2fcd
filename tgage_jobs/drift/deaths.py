"""Deaths against the one-year risks that were published beforehand."""

import numpy as np
import pandas as pd

from tgage_jobs.clocks.calibration import first_spans, observed_over_expected
from tgage_jobs.clocks.interface import HORIZONS

_FEWEST_EXPECTED = 5
# Seasons alone move a part-year's deaths about this far.
_USUAL_RATIO = (0.8, 1.25)


def compare(forecasts: pd.DataFrame) -> pd.DataFrame:
    """A row of `tgage.drift`, or none. Each forecast has `risk_1y`, `time` and `died`.

    One whose year is not over expects deaths for the part that has been followed.
    """
    risks = np.repeat(forecasts[["risk_1y"]].to_numpy().clip(max=0.9999), len(HORIZONS), axis=1)
    ratio = observed_over_expected(first_spans(forecasts, years=1), risks)
    if ratio is None or ratio["expected"] < _FEWEST_EXPECTED:
        return pd.DataFrame()
    row = {
        "aspect": "deaths",
        "drifted": ratio["high"] < _USUAL_RATIO[0] or ratio["low"] > _USUAL_RATIO[1],
        "residents": forecasts.resident_id.nunique(),
        "observed": float(ratio["observed"]),
        "expected": ratio["expected"],
        "effect": ratio["estimate"],
        "effect_low": ratio["low"],
        "effect_high": ratio["high"],
        "compared_with": "published risks",
    }
    return pd.DataFrame([row])
