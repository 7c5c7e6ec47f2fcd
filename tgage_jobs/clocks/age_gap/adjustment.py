"""From a raw gap to standard deviations at one's age, and from those to years."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.exceptions import ConvergenceError
from numpy.typing import ArrayLike

from tgage_jobs.clocks.censoring import MORE_DEATHS
from tgage_jobs.clocks.mrdt import CLEARLY_POSITIVE
from tgage_jobs.errors import TGAgeError

# The quantiles of age at which the curve may bend.
_KNOTS = np.linspace(0, 1, 6)


class AgeAdjustment(NamedTuple):
    """Health worsens with age, so a raw gap does too. This takes its curve on age away.

    The curve is a straight line plus `bends` at `knots`. Beyond them the line alone goes on.
    """

    slope: float
    intercept: float
    deviation: float
    knots: np.ndarray
    bends: np.ndarray

    def __call__(self, raw: np.ndarray, ages: ArrayLike) -> np.ndarray:
        ages = np.asarray(ages, float)
        usual = self.intercept + self.slope * ages + np.interp(ages, self.knots, self.bends)
        return (raw - usual) / self.deviation

    def arrays(self) -> dict[str, np.ndarray]:
        return {"adjustment": np.array(self[:3]), "knots": self.knots, "bends": self.bends}


def stored_adjustment(arrays: dict[str, np.ndarray]) -> AgeAdjustment:
    """A model of release 0.1.0 has the line alone."""
    slope, intercept, deviation = arrays["adjustment"]
    knots, bends = (arrays.get(name, np.zeros(1)) for name in ("knots", "bends"))
    return AgeAdjustment(slope, intercept, deviation, knots, bends)


def fit_adjustment(raw: np.ndarray, ages: ArrayLike) -> AgeAdjustment:
    ages = np.asarray(ages, float)
    slope, intercept = map(float, np.polyfit(ages, raw, 1))
    knots = np.unique(np.quantile(ages, _KNOTS))
    tents = np.column_stack([np.interp(ages, knots, one) for one in np.eye(len(knots))])
    bends = np.linalg.lstsq(tents, raw - intercept - slope * ages)[0]
    deviation = float(AgeAdjustment(slope, intercept, 1, knots, bends)(raw, ages).std())
    if not deviation > 1e-9:
        raise TGAgeError("Cannot fit a gap: it is the same for everyone of an age.")
    return AgeAdjustment(slope, intercept, deviation, knots, bends)


def cox_on_age_and_gap(rows: pd.DataFrame, gaps: ArrayLike) -> pd.DataFrame:
    """lifelines' summary, with a row for `age` and one for `gap`."""
    table = rows[["age", "time", "died"]].assign(gap=np.asarray(gaps, float))
    try:
        return CoxPHFitter().fit(table, "time", "died").summary
    except ConvergenceError:
        raise TGAgeError(
            f"A Cox model on age and the gap did not converge. {MORE_DEATHS}"
        ) from None


def years_per_deviation(rows: pd.DataFrame, gaps: ArrayLike, who: str) -> float:
    """The years of age that raise the hazard of death as much as one deviation of the gap."""
    cox = cox_on_age_and_gap(rows, gaps)
    of_age, of_gap = cox["coef"][["age", "gap"]]
    if not of_gap > 0:
        raise TGAgeError(
            f"Cannot put age_gap in years for {who}: a higher gap does not go with a higher risk "
            f"of death (its Cox coefficient is {of_gap:.3f}). Train it on the entire population, "
            "or load more measures or earlier stays."
        )
    if not cox["z"]["age"] > CLEARLY_POSITIVE:
        raise TGAgeError(
            f"Cannot put age_gap in years for {who}: among those with measures, mortality does not "
            f"clearly rise with age. {MORE_DEATHS}"
        )
    return float(of_gap / of_age)
