"""Clinical indices, which need no training."""

import numpy as np
import pandas as pd


def age(rows: pd.DataFrame) -> pd.Series:
    return rows["age"]


def comorbidity(rows: pd.DataFrame) -> pd.Series:
    return np.log1p(rows["conditions"])


def healthcare_use(rows: pd.DataFrame) -> pd.Series:
    return np.log1p(rows["lab_days"] + rows["internal_transfers"])
