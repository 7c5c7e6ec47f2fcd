"""PhenoAge (Levine et al. 2018): a published formula on nine lab results and age."""

import numpy as np
import pandas as pd

from tgage_jobs.clocks.interface import Runtime, Stored
from tgage_jobs.clocks.registry import Candidate
from tgage_jobs.clocks.risk_clock import RISK_COLUMNS, reasons

BACKBONES = ()

# Each coefficient, times the factor from the catalogue's unit to the formula's.
_LINEAR = {
    "albumin": -0.0336 * 10,  # g/L
    "creatinine": 0.0095 * 88.4,  # µmol/L
    "glucose": 0.1953 / 18.016,  # mmol/L
    "lymphocyte_pct": -0.012,
    "mcv": 0.0268,
    "rdw": 0.3306,
    "alp": 0.0019,
    "wbc": 0.0554,
}
_LEAST_CRP = 0.01  # mg/dL. Labs report 0 for less than they can detect, which has no logarithm.
_GOMPERTZ = 0.0076927  # A month.


def phenoage(rows: pd.DataFrame) -> pd.Series:
    """NaN where a result is missing. It stays in logs: the ten-year risk would round to 1."""
    xb = (
        -19.9067
        + sum(weight * rows[name].astype(float) for name, weight in _LINEAR.items())
        + 0.0954 * np.log((rows["crp"].astype(float) / 10).clip(lower=_LEAST_CRP))
        + 0.0804 * rows["age"]
    )
    log_hazard = xb + np.log(np.expm1(120 * _GOMPERTZ) / _GOMPERTZ)
    return 141.50225 + (np.log(0.00553) + log_hazard) / 0.090165


class PhenoAge:
    """It gives no risks: the formula's are those of Americans at home around 1990."""

    name = "phenoage"
    backbone_name = None
    inputs = (*_LINEAR, "crp")

    def score(self, rows: pd.DataFrame) -> pd.DataFrame:
        reason = reasons(rows, self.inputs, fewest=len(self.inputs))
        scorable = pd.isna(reason)
        biological_age = np.where(scorable, phenoage(rows), np.nan)
        return pd.DataFrame(
            {
                "biological_age": biological_age,
                "age_acceleration": biological_age - rows["age"].to_numpy(float),
                **dict.fromkeys(RISK_COLUMNS, np.nan),
                "n_measured": rows[list(self.inputs)].count(axis=1).to_numpy(int),
                "basis": np.where(scorable, np.array("full", object), np.array(None)),
                "reason": reason,
            },
            index=rows.index,
        )

    def stored(self) -> Stored:
        return Stored({}, {})


FORMULA = PhenoAge()


def fit(*_: object) -> Candidate:
    return Candidate(FORMULA, evidence={}, notes=[])


def load(stored: Stored, runtime: Runtime) -> PhenoAge:
    return FORMULA
