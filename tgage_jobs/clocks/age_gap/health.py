"""The paper's health groups and training populations, and a row as it would be in good health."""

from typing import NamedTuple

import numpy as np
import pandas as pd

GROUPS = ("normal", "predisease", "disease")
UNKNOWN = "unknown"


class Limits(NamedTuple):
    """Where predisease and disease begin, and a value well inside the normal range."""

    predisease: float
    disease: float
    healthy: float

    def level(self, values: pd.Series) -> pd.Series:
        """0, 1 or 2, and NaN if not measured. Where low is bad, a limit itself is still good."""
        limits = np.array([self.predisease, self.disease])
        # In single precision, as a cohort is kept: there 5.7 is a little under 5.7.
        column, limits = values.to_numpy(np.float32)[:, None], limits.astype(np.float32)
        passed = column >= limits if self.healthy < self.predisease else column < limits
        return pd.Series(passed.sum(axis=1), values.index).where(values.notna())


_TREATED = Limits(1, 1, 0)
CONDITIONS = {
    "glucose": {
        "fasting_glucose": Limits(100, 126, 90),
        "hba1c": Limits(5.7, 6.5, 5.2),
        "rx_antidiabetic": _TREATED,
    },
    "pressure": {
        "sbp": Limits(120, 140, 110),
        "dbp": Limits(80, 90, 70),
        "rx_antihypertensive": _TREATED,
    },
    "lipids": {
        "ldl": Limits(100, 160, 85),
        "triglycerides": Limits(150, 200, 100),
        "hdl": Limits(60, 40, 65),
        "rx_lipid_lowering": _TREATED,
    },
}
# Glucose drawn at any hour sets no group, but is corrected once it is high even after a meal.
_CORRECTED = {
    name: limits for condition in CONDITIONS.values() for name, limits in condition.items()
} | {"glucose": Limits(140, 200, 90)}

_OUTLIER_MEASURES = ["hba1c", "sbp", "dbp", "ldl", "triglycerides", "hdl", "waist"]
_OUTLIER_DEVIATIONS = 2
# The paper's ICD-10 ranges, by their first three characters.
_EXTERNAL_CAUSES = (
    ("S00", "T98"),
    ("U01", "U03"),
    ("V01", "Y05"),
    ("Y08", "Y36"),
    ("Y85", "Y89"),
)


def health_group(rows: pd.DataFrame, condition: str | None = None) -> pd.Series:
    """The worst of what is known, about one of `CONDITIONS` or all three."""
    levels = pd.DataFrame(
        {
            # Taking no drug does not show that someone is well.
            name: limits.level(rows[name].where(rows[name] > 0))
            for each in ([condition] if condition else CONDITIONS)
            for name, limits in CONDITIONS[each].items()
        }
    )
    return levels.max(axis=1).map(dict(enumerate(GROUPS))).astype(object).fillna(UNKNOWN)


def corrected(rows: pd.DataFrame) -> pd.DataFrame:
    """The same people with normal glucose, pressure and lipids, and no drug for them."""
    return rows.assign(
        **{
            name: rows[name].mask(limits.level(rows[name]) > 0, limits.healthy)
            for name, limits in _CORRECTED.items()
            if name in rows
        }
    )


def in_population(rows: pd.DataFrame, population: str) -> pd.Series:
    if population == "entire":
        return pd.Series(True, rows.index)
    if population == "without_outliers":
        values = rows[_OUTLIER_MEASURES]
        return ~((values - values.mean()).abs() > _OUTLIER_DEVIATIONS * values.std()).any(axis=1)
    groups = {"normal": GROUPS[:1], "normal_and_predisease": GROUPS[:2]}[population]
    return health_group(rows).isin(groups)


def died_of_external_cause(rows: pd.DataFrame) -> pd.Series:
    """An accident or an injury says little about ageing. A cause in words counts as natural."""
    code = rows["death_cause"].astype("string").str.upper().str.extract(r"^\W*([A-Z]\d\d)")[0]
    external = [code.between(*limits).fillna(False) for limits in _EXTERNAL_CAUSES]
    return rows["died"] & np.any(np.array(external, bool), axis=0)
