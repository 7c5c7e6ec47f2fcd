"""Turns feature rows into the network's inputs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

AGE_SCALE = 10.0  # Years. A decade moves the log hazard by about one, at any site.
TAIL = 0.001


def fit_scaling(cohort: pd.DataFrame, measures: Sequence[str]) -> np.ndarray:
    """A row for age and each measure: its centre, its spread, and the limits of what was seen."""
    scaling = [(cohort["age"].median(), AGE_SCALE, -np.inf, np.inf)]
    for name in measures:
        low, q1, median, q3, high = cohort[name].quantile([TAIL, 0.25, 0.5, 0.75, 1 - TAIL])
        scaling.append((median, (q3 - q1) / 1.349 or (high - low) or 1.0, low, high))
    return np.array(scaling, float)


def scale(rows: pd.DataFrame, measures: Sequence[str], scaling: np.ndarray) -> np.ndarray:
    """Columns of age, sex and the measures, whose tails `asinh` draws in. NaN stays NaN."""
    scaled = np.empty((len(rows), 2 + len(measures)), np.float32)
    scaled[:, 0] = (rows["age"] - scaling[0, 0]) / scaling[0, 1]
    scaled[:, 1] = np.where(rows["sex"] == "M", 1, -1)
    for column, (name, (centre, spread, low, high)) in enumerate(
        zip(measures, scaling[1:], strict=True), start=2
    ):
        scaled[:, column] = np.arcsinh(
            (rows[name].to_numpy(float).clip(low, high) - centre) / spread
        )
    return scaled
