"""Whom a clock can score, and whether it serves each kind of resident as well as the rest."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from tgage_jobs.clocks.censoring import count_deaths
from tgage_jobs.clocks.risk_clock import RISK_COLUMNS
from tgage_jobs.evaluation.held_out import Entry
from tgage_jobs.evaluation.metrics import concordance_within_sex
from tgage_jobs.evaluation.report import FEWEST_SHOWN
from tgage_jobs.evaluation.split import count_measured, is_complete
from tgage_jobs.evaluation.tables.calibration import deaths_over_expected
from tgage_jobs.evaluation.tables.cohort import races

_AGE_BANDS = {"under 65": 0, "65 to 74": 65, "75 to 84": 75, "85 and over": 85}
_MEASURED = {"0 to 2": 0, "3 to 4": 3, "5 to 13": 5, "14 to 23": 14, "all 24": 24}
_FIGURES = [
    "c_index",
    "c_index_of_age",
    "mean_acceleration",
    "observed_over_expected",
    "low",
    "high",
]


def by_subgroup(test: pd.DataFrame, clocks: Sequence[Entry]) -> pd.DataFrame:
    groupings = {
        "sex": test["sex"].map({"F": "women", "M": "men"}),
        "race": races(test),
        "age": _banded(test["age"], _AGE_BANDS),
        "measures": _banded(count_measured(test), _MEASURED),
    }
    lines = [
        {"clock": clock.name, "by": by, "group": group} | _judged(own)
        for clock in clocks
        for scored in [clock.beside(test)]
        for by, groups in groupings.items()
        for group, own in scored.groupby(groups[scored.index], observed=True)
    ]
    columns = ["clock", "by", "group", "residents", "deaths", *_FIGURES, "note"]
    return pd.DataFrame(lines, columns=columns).astype({"residents": "Int64", "deaths": "Int64"})


def _banded(values: pd.Series, starts: dict[str, int]) -> pd.Series:
    return pd.cut(values, [*starts.values(), np.inf], right=False, labels=list(starts))


def _judged(rows: pd.DataFrame) -> dict[str, float | str]:
    residents, deaths = rows["resident_id"].nunique(), count_deaths(rows)
    if residents < FEWEST_SHOWN:
        return {"note": f"Fewer than {FEWEST_SHOWN} residents."}
    line = {"residents": residents, "mean_acceleration": rows["age_acceleration"].mean()}
    if deaths < FEWEST_SHOWN:
        return line | {"note": f"Fewer than {FEWEST_SHOWN} deaths."}
    line |= {
        "deaths": deaths,
        "c_index": concordance_within_sex(rows, rows["score"].to_numpy()),
        "c_index_of_age": concordance_within_sex(rows, rows["age"].to_numpy()),
    }
    if rows[RISK_COLUMNS].isna().any(axis=None):
        return line
    ratio = deaths_over_expected(rows)
    return line | {
        "observed_over_expected": ratio["estimate"],
        "low": ratio["low"],
        "high": ratio["high"],
    }


def coverage(test: pd.DataFrame, clocks: Sequence[Entry]) -> pd.DataFrame:
    """For each clock, the rows and residents that it scored, and the rest by reason."""
    lines = [
        {
            "clock": name,
            "outcome": outcome,
            "rows": int(own.sum()),
            "residents": test["resident_id"][own[own].index].nunique(),
            "percent_of_rows": 100 * own.mean(),
        }
        for name, outcome, own in _outcomes(test, clocks)
    ]
    return pd.DataFrame(lines)


def _outcomes(test: pd.DataFrame, clocks: Sequence[Entry]) -> Iterator[tuple[str, str, pd.Series]]:
    yield "the paper's rule", "has all 24 measures", is_complete(test)
    for clock in clocks:
        if clock.results is not None:
            reasons = clock.results["reason"]
            yield clock.name, "scored", reasons.isna()
            for reason in reasons.value_counts().index:
                yield clock.name, f"not scored: {reason}", reasons == reason
