"""Observed and expected deaths in the last three calendar years, since mortality drifts."""

import numpy as np
import pandas as pd
from scipy.special import gammaincinv

from tgage_jobs.clocks.censoring import HORIZON, years_to_calendar_end
from tgage_jobs.clocks.holdout import sample_residents
from tgage_jobs.clocks.interface import HORIZONS, Backbone

WINDOW_YEARS = 3
PRIOR_DEATHS = 10  # Pulls a multiplier that rests on a handful of deaths towards 1.


def cumulative_hazards(risks: np.ndarray) -> np.ndarray:
    # A risk that has rounded to 1 would give an infinite hazard.
    return -np.log1p(-np.minimum(risks, 1 - 1e-15))


def first_spans(rows: pd.DataFrame, years: float) -> pd.DataFrame:
    """Each row's follow-up from its index date to `years` at most, and if death ended it."""
    died = rows["died"] & (rows["time"] <= years)
    return rows[["resident_id"]].assign(start=0.0, stop=rows["time"].clip(upper=years), died=died)


def recent_spans(rows: pd.DataFrame) -> pd.DataFrame:
    """The part of each row's first three years that lies in the window, and if death ended it.

    `start` and `stop` are years from the index date. They are equal where no part does.
    """
    spans = first_spans(rows, HORIZON)
    start = np.minimum(np.maximum(years_to_calendar_end(rows) - WINDOW_YEARS, 0), spans["stop"])
    return spans.assign(start=start, died=spans["died"] & (spans["stop"] > start))


def expected_deaths(spans: pd.DataFrame, risks: np.ndarray) -> float:
    """The hazard that the spans accrue, taken as constant within each year."""
    edges = np.array([0, *HORIZONS])
    hazards = np.diff(cumulative_hazards(risks), prepend=0) / np.diff(edges)
    start, stop = (spans[[end]].to_numpy().clip(edges[:-1], edges[1:]) for end in ("start", "stop"))
    return float((hazards * (stop - start)).sum())


def observed_over_expected(spans: pd.DataFrame, risks: np.ndarray) -> dict[str, float] | None:
    """The ratio with its exact Poisson 95% interval, widened where a death ends several rows."""
    expected = expected_deaths(spans, risks)
    if expected == 0:
        return None
    per_resident = spans.groupby("resident_id")["died"].sum().to_numpy(float)
    observed = per_resident.sum()
    rows_per_death = (per_resident**2).sum() / observed if observed else 1.0
    deaths, unit = observed / rows_per_death, rows_per_death / expected
    return {
        "observed": int(observed),
        "expected": expected,
        "estimate": float(observed / expected),
        "low": float(gammaincinv(deaths, 0.025) * unit) if observed else 0.0,
        "high": float(gammaincinv(deaths + 1, 0.975) * unit),
    }


def fit_multiplier(backbone: Backbone, cohort: pd.DataFrame, cap: int, seed: int) -> float:
    """The factor on the cumulative hazard that makes the window expect the deaths it had.

    Deaths and the cheap reference model cover every row. The full model predicts only a sample of
    `cap` rows, to give the ratio between what the two expect.
    """
    spans = recent_spans(cohort).reset_index(drop=True).query("stop > start")
    if spans.empty:
        return 1.0
    sample = sample_residents(spans, cap, seed)
    sampled = cohort.iloc[sample.index]
    expected = (
        expected_deaths(spans, backbone.reference_risks(cohort[["age", "sex"]].iloc[spans.index]))
        * expected_deaths(sample, backbone.risks(sampled))
        / expected_deaths(sample, backbone.reference_risks(sampled))
    )
    return float((spans["died"].sum() + PRIOR_DEATHS) / (expected + PRIOR_DEATHS))
