"""What, besides its own value, changes how much an input counts."""

import numpy as np
import pandas as pd

_TYPICAL_AGE = 80


def age_and_sex(rows: pd.DataFrame) -> np.ndarray:
    """Columns of 1, decades of age and sex, the last two near 0 on average."""
    decades = (rows["age"].to_numpy(float) - _TYPICAL_AGE) / 10
    return np.column_stack([np.ones(len(rows)), decades, (rows["sex"] == "M") - 0.5])


def ridge(design: np.ndarray, target: np.ndarray, penalty: float) -> np.ndarray:
    return np.linalg.solve(design.T @ design + penalty * np.eye(design.shape[1]), design.T @ target)
