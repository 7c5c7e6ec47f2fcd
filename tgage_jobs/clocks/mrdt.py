"""The mortality-rate doubling time, which turns a ratio of risks into years."""

import math

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.exceptions import ConvergenceError

from tgage_jobs.clocks.censoring import MIN_DEATHS, MORE_DEATHS, count_deaths
from tgage_jobs.errors import TooFewDeathsError

SEXES = {"F": "women", "M": "men"}
TIME_BINS = 200
CLEARLY_POSITIVE = 2.58  # Standard errors: the 99% interval of β must exclude zero.


def fit_mrdt(encounters: pd.DataFrame) -> dict[str, float]:
    """ln 2 / β in years, from a Cox model on age for each sex (Eqs. 2 and 3 of the paper)."""
    return {
        sex: _doubling_time(encounters[encounters["sex"] == sex], who) for sex, who in SEXES.items()
    }


def _doubling_time(stays: pd.DataFrame, who: str) -> float:
    deaths = count_deaths(stays)
    counts = f"{deaths:,} deaths in {len(stays):,} stays"
    if deaths < MIN_DEATHS:
        raise TooFewDeathsError(
            f"Cannot fit MRDT for {who}: {counts}, and {MIN_DEATHS} are needed. {MORE_DEATHS}"
        )
    unclear = TooFewDeathsError(
        f"Cannot fit MRDT for {who}: with {counts}, mortality does not clearly rise with age. "
        "Check resident.birth_date and resident.death_date, or load earlier stays."
    )
    cells = _cells(stays)
    if cells["age"].max() - cells["age"].min() < 1:
        raise unclear
    try:
        cox = CoxPHFitter().fit(cells, "time", "died", weights_col="stays")
    except ConvergenceError:
        raise unclear from None
    beta = float(cox.params_["age"])
    if not beta > CLEARLY_POSITIVE * cox.standard_errors_["age"]:
        raise unclear
    return math.log(2) / beta


def _cells(stays: pd.DataFrame) -> pd.DataFrame:
    """One weighted row for each quarter year of age, span of time and outcome, at its mean age."""
    edges = np.quantile(stays.loc[stays["died"], "time"], np.linspace(0, 1, 2 * TIME_BINS + 1))
    # Someone censored stays in a span's risk set only if followed past its middle death.
    span = np.where(
        stays["died"],
        np.searchsorted(edges[:-1:2], stays["time"], side="right"),
        np.searchsorted(edges[1::2], stays["time"], side="right"),
    )
    return (
        stays[["age", "died"]]
        .assign(quarter=stays["age"] // 0.25, time=span)
        .groupby(["quarter", "time", "died"], as_index=False)
        .agg(age=("age", "mean"), stays=("age", "size"))
        .drop(columns="quarter")
    )
