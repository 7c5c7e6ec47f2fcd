"""What is usual for a measure, in a form that holds no resident's row.

Rows have `resident_id`, `facility_id`, `age`, `sex` and a column for each measure.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tgage_jobs.catalogue import MEASURES

FEWEST_RESIDENTS = 50
_MOST_ROWS = 100_000
_PERCENTILES = np.arange(1, 100)


@dataclass(frozen=True)
class Reference:
    residents: int
    share: float  # Of rows that have the measure.
    median: float
    # Percentiles and their normal scores, so that a skewed measure's tail does not rule its mean.
    values: list[float]
    scores: list[float]
    ages: list[float]
    coefficients: list[float]  # Of the score on 1, being a man, and age.
    spread: float
    between_facilities: float  # The variance of facilities' true mean deviations.

    def deviations(self, rows: pd.DataFrame, measure: str) -> np.ndarray:
        """In standard deviations from what is usual at that age and sex."""
        usual = _terms(rows, self.ages) @ self.coefficients
        return (np.interp(rows[measure], self.values, self.scores) - usual) / self.spread


def fit_references(rows: pd.DataFrame, measures: list[str] | None = None) -> dict[str, Reference]:
    """For each measure that enough residents have, and that varies."""
    if len(rows) > _MOST_ROWS:
        rows = rows.sample(_MOST_ROWS, random_state=0)
    fitted = {}
    for measure in MEASURES if measures is None else measures:
        known = measured(rows, measure, "resident_id")
        if known.resident_id.nunique() >= FEWEST_RESIDENTS:
            fitted[measure] = _fit(known, measure, len(known) / len(rows))
    return {measure: reference for measure, reference in fitted.items() if reference}


def measured(rows: pd.DataFrame, measure: str, *more: str) -> pd.DataFrame:
    return rows.loc[rows[measure].notna(), ["facility_id", "age", "sex", measure, *more]]


def _fit(rows: pd.DataFrame, measure: str, share: float) -> Reference | None:
    ordered = np.sort(rows[measure].to_numpy(float))
    values = np.unique(np.percentile(ordered, _PERCENTILES, method="nearest"))
    below, up_to = np.searchsorted(ordered, values), np.searchsorted(ordered, values, "right")
    scores = ndtri((below + up_to) / 2 / len(ordered))
    ages = np.percentile(rows.age, [1, 99]).tolist()
    terms, scored = _terms(rows, ages), np.interp(rows[measure], values, scores)
    coefficients = np.linalg.lstsq(terms, scored)[0]
    spread = float(np.std(scored - terms @ coefficients))
    if spread < 1e-6:
        return None
    once = rows.drop_duplicates("resident_id")
    reference = Reference(
        residents=len(once),
        share=share,
        median=float(np.median(ordered)),
        values=values.tolist(),
        scores=scores.tolist(),
        ages=ages,
        coefficients=coefficients.tolist(),
        spread=spread,
        between_facilities=0,
    )
    deviations = pd.Series(reference.deviations(once, measure), once.facility_id)
    return replace(reference, between_facilities=_variance_between(deviations))


def _terms(rows: pd.DataFrame, ages: list[float]) -> np.ndarray:
    is_man = (rows.sex == "M").to_numpy(float)
    return np.column_stack([np.ones(len(rows)), is_man, rows.age.clip(*ages)])


def _variance_between(deviations: pd.Series) -> float:
    """The one-way analysis of variance's estimate, by the index's groups."""
    groups = deviations.groupby(level=0, observed=True)
    sizes, count = groups.size(), len(deviations)
    if not 1 < len(sizes) < count:
        return 0.0
    between = (sizes * (groups.mean() - deviations.mean()) ** 2).sum() / (len(sizes) - 1)
    within = (groups.var(ddof=0) * sizes).sum() / (count - len(sizes))
    usual_size = (count - (sizes**2).sum() / count) / (len(sizes) - 1)
    return max(float((between - within) / usual_size), 0.0)
