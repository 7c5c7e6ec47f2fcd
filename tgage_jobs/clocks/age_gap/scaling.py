"""Standardises rows as training saw them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

# One wild value must not decide a score.
MOST_DEVIATIONS = 6


@dataclass(frozen=True, eq=False)
class Scaling:
    columns: tuple[str, ...]
    mean: np.ndarray
    deviation: np.ndarray

    def __call__(self, rows: pd.DataFrame) -> np.ndarray:
        """NaN stays NaN. So does a column that never varied, which training knows nothing of."""
        values = rows[list(self.columns)].to_numpy(float)
        deviation = np.where(self.deviation > 0, self.deviation, np.nan)
        return ((values - self.mean) / deviation).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)


def fit_scaling(rows: pd.DataFrame, columns: Sequence[str]) -> Scaling:
    values = rows[list(columns)].astype(float)
    deviation = values.std().where(values.nunique() > 1, 0)
    return Scaling(tuple(columns), values.mean().fillna(0).to_numpy(), deviation.to_numpy())
