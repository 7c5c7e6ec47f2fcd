"""Table IV: whether those with a condition age faster."""

import numpy as np
import pandas as pd
from scipy import stats

from tgage_jobs.evaluation.report import FEWEST_SHOWN

FALSE_DISCOVERY_RATE = 0.01
LEAST_PREVALENCE = 0.01


def associations(rows: pd.DataFrame, has: pd.DataFrame) -> pd.DataFrame:
    """For each column of `has`, least squares of `age_acceleration` on it, age, sex and admission.

    Give one row a resident. `q` is Benjamini and Hochberg's, over the conditions that were tested.
    """
    fewest = max(FEWEST_SHOWN, LEAST_PREVALENCE * len(rows))
    has = has.loc[rows.index]
    has = has.loc[:, has.sum().between(fewest, len(rows) - fewest)]
    admitted = (rows["admitted_on"] - rows["admitted_on"].min()).dt.days / 365
    others = np.column_stack([np.ones(len(rows)), rows["age"], rows["sex"] == "M", admitted])

    # Frisch and Waugh: with the other terms taken out of both sides, each regression is a ratio.
    both = np.column_stack([rows["age_acceleration"], has]).astype(float)
    slopes, _, rank, _ = np.linalg.lstsq(others, both)
    both -= others @ slopes
    acceleration, conditions = both[:, 0], both[:, 1:]
    spread = (conditions**2).sum(axis=0)
    # A condition that all of one sex have, and nobody else, cannot be told from sex.
    spread[spread < 1e-6] = np.nan
    beta = acceleration @ conditions / spread
    freedom = len(rows) - rank - 1
    error = np.sqrt((acceleration @ acceleration / spread - beta**2) / freedom)
    margin = stats.t.ppf(0.975, freedom) * error

    table = pd.DataFrame(
        {
            "condition": has.columns,
            "n": has.sum().to_numpy(int),
            "percent": 100 * has.mean().to_numpy(float),
            "beta": beta,
            "low": beta - margin,
            "high": beta + margin,
            "p": 2 * stats.t.sf(np.abs(beta / error), freedom),
        }
    ).dropna()
    table["q"] = stats.false_discovery_control(table["p"].to_numpy())
    table["significant"] = table["q"] < FALSE_DISCOVERY_RATE
    return table.sort_values(["p", "condition"], ignore_index=True)
