"""Divides each acceleration among the inputs, and gives each score its range and dates."""

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.catalogue.inputs import FEEDS, INPUTS, TRENDS
from tgage_jobs.explaining.explainer import ExplainedClock

NOT_RECORDED, REMAINDER = "not_recorded", "remainder"
NAMED_ROWS = {
    NOT_RECORDED: "Diagnoses, drugs and transfers that the resident does not have",
    REMAINDER: "Everything else: measures acting together, and what is missing",
}


def observation_dates(residents: pd.DataFrame, latest: pd.DataFrame) -> pd.DataFrame:
    """For each measure and trend, the day of the newest reading behind it."""
    days_ago = latest.pivot(index="subject", columns="measure", values="days_ago")
    days_ago = days_ago.reindex(index=residents.index, columns=list(MEASURES)).astype(float)
    # A newer weight gives a newer BMI, where there is a height.
    days_ago["bmi"] = np.fmin(days_ago.bmi, days_ago.weight.where(residents.height.notna()))
    for trend, measure in TRENDS.items():
        days_ago[trend] = days_ago[measure]
        if measure == "weight":
            days_ago[trend] = days_ago.weight.fillna(days_ago.bmi)
    elapsed = (
        days_ago.where(residents[days_ago.columns].notna()).to_numpy().astype("timedelta64[D]")
    )
    dates = residents.index_date.to_numpy("datetime64[D]")[:, None] - elapsed
    return pd.DataFrame(dates, index=residents.index, columns=list(days_ago.columns))


def with_range_and_dates(
    scores: pd.DataFrame, clock: ExplainedClock, residents: pd.DataFrame, dates: pd.DataFrame
) -> pd.DataFrame:
    """All three frames have one index."""
    ends = np.full((len(scores), 2), np.nan)
    if clock.explainer and clock.explainer.ranges:
        ends = clock.explainer.ranges.around(residents, scores.age_acceleration.to_numpy())
    used = dates[[name for name in clock.inputs if name in dates]]
    labs = [name for name in used if INPUTS[name].is_lab]
    return scores.assign(
        biological_age_low=(scores.biological_age + ends[:, 0]).round(2),
        biological_age_high=(scores.biological_age + ends[:, 1]).round(2),
        newest_lab_on=used[labs].max(axis=1).astype("datetime64[s]"),
        # The same value, read again, changes no score but does change its dates.
        dates_hash=pd.util.hash_pandas_object(used, index=False).astype("int64"),
    )


def drivers(
    clock: ExplainedClock, residents: pd.DataFrame, accelerations: np.ndarray, dates: pd.DataFrame
) -> pd.DataFrame:
    """A row for each resident and driver, in the residents' order. `subject` is a position."""
    inputs = list(clock.inputs) if clock.explainer else []
    values = residents[inputs].to_numpy(float)
    years = clock.explainer.curves.years(residents) if clock.explainer else values
    # Dozens of diagnoses that someone does not have would bury the few that they do.
    is_absent = (values == 0) & np.array([INPUTS[name].panel in FEEDS for name in inputs], bool)
    is_own = ~np.isnan(values) & ~is_absent
    parts = np.column_stack([years * is_own, (years * is_absent).sum(axis=1)]).round(2)
    parts = np.column_stack([parts, (accelerations - parts.sum(axis=1)).round(2)]) + 0.0
    names = [*inputs, *NAMED_ROWS]
    subject, driver = np.nonzero(
        np.column_stack([is_own, is_absent.any(axis=1), np.ones(len(values), bool)])
    )
    values = np.column_stack([values, np.full((len(values), len(NAMED_ROWS)), np.nan)])
    observed = dates.reindex(columns=names).astype("datetime64[s]").to_numpy()
    return pd.DataFrame(
        {
            "subject": subject,
            "measure": pd.Categorical.from_codes(driver, names),
            "value": values[subject, driver],
            "observed_on": observed[subject, driver],
            "years": parts[subject, driver],
        }
    )
