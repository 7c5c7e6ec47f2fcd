"""The gap by health. Each function takes one model's gaps for one sex, a row a resident."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind

from tgage_jobs.clocks.age_gap.health import CONDITIONS, GROUPS, UNKNOWN, health_group
from tgage_jobs.evaluation.report import FEWEST_SHOWN

BAND_YEARS = 5
OLDEST_BAND = 90
DIAGNOSES = {
    "cardiovascular disease": [
        "dx_heart_failure",
        "dx_heart_attack",
        "dx_coronary",
        "dx_stroke",
        "dx_peripheral_vascular",
    ],
    "cancer": ["dx_cancer"],
}


def by_health(rows: pd.DataFrame) -> pd.DataFrame:
    return by_group(rows, health_group(rows), [*GROUPS, UNKNOWN])


def by_condition(rows: pd.DataFrame) -> pd.DataFrame:
    tables = {name: by_group(rows, health_group(rows, name), GROUPS) for name in CONDITIONS}
    for name, columns in DIAGNOSES.items():
        tables[name] = by_group(
            rows, rows[columns].max(axis=1).map({0: "no", 1: "yes"}), ["no", "yes"]
        )
    return pd.concat(tables, names=["condition"]).reset_index("condition")


def by_age_band(rows: pd.DataFrame) -> pd.DataFrame:
    table = (
        rows.assign(age_from=_bands(rows), group=health_group(rows))
        .groupby(["age_from", "group"], as_index=False)
        .agg(n=("gap", "size"), gap=("gap", "mean"), se=("gap", "sem"), years=("years", "mean"))
    )
    return table[(table["n"] >= FEWEST_SHOWN) & table["group"].isin(GROUPS)]


def by_group(rows: pd.DataFrame, groups: pd.Series, order: Sequence[str]) -> pd.DataFrame:
    """Each group's mean gap, as it is and at equal ages, and a t-test against the group before.

    A group too small to show has no figures.
    """
    members = {name: rows[groups == name] for name in order}
    shown = {name: own for name, own in members.items() if len(own) >= FEWEST_SHOWN}
    table = pd.DataFrame(np.nan, order, ["n", "gap", "se", "gap_at_equal_age", "years", "p"])
    for before, name in zip([None, *order], order, strict=False):
        if (own := shown.get(name)) is None:
            continue
        years = own["years"].mean() if "years" in own else np.nan
        table.loc[name, ["n", "gap", "se", "years"]] = (
            len(own),
            own.gap.mean(),
            own.gap.sem(),
            years,
        )
        if before in shown and name != UNKNOWN:
            table.loc[name, "p"] = ttest_ind(own["gap"], shown[before]["gap"]).pvalue
    if shown:
        kept = groups.isin(shown)
        table["gap_at_equal_age"] = _at_equal_age(rows[kept], groups[kept])
    return table.astype({"n": "Int64"}).rename_axis("group").reset_index()


def _at_equal_age(rows: pd.DataFrame, groups: pd.Series) -> pd.Series:
    """Least squares on group, age and five-year band, read off at the whole sample's ages."""
    of_group = pd.get_dummies(groups, dtype=float)
    of_age = pd.get_dummies(_bands(rows), dtype=float, drop_first=True).assign(age=rows["age"])
    design = np.column_stack([of_group, of_age - of_age.mean()])
    coefficients = np.linalg.lstsq(design, rows["gap"].to_numpy(float))[0]
    return pd.Series(coefficients[: of_group.shape[1]], of_group.columns)


def _bands(rows: pd.DataFrame) -> pd.Series:
    return (rows["age"] // BAND_YEARS * BAND_YEARS).clip(upper=OLDEST_BAND).astype(int)
