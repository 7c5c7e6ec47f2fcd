"""Judges tonight's scores: each one, and each facility's as a whole."""

import numpy as np
import pandas as pd

from tgage_jobs.quality.shares import share
from tgage_jobs.quality.suites import Suites

_NUMBERS = ["biological_age", "age_acceleration", "risk_1y", "risk_2y", "risk_3y"]
_WITHHELD = "withheld: "
_FEWEST_FOR_A_MEDIAN = 10


def withhold_unsound(suites: Suites, scores: pd.DataFrame) -> pd.DataFrame:
    """A score that fails gives way to a reason. One resident's score never holds a facility."""
    scored = scores.loc[scores.reason.isna(), ["chronological_age", *_NUMBERS]]
    failures = suites.failures("scores/residents", scored)
    reasons = {failure.row: _WITHHELD + failure.message for failure in failures}
    checked = scores.copy()
    checked.loc[list(reasons), _NUMBERS] = np.nan
    checked.loc[list(reasons), "reason"] = list(reasons.values())
    return checked


def score_profile(
    residents: pd.DataFrame, scores: pd.DataFrame, published: pd.DataFrame
) -> pd.DataFrame:
    """The frame that expectations/scores/facilities.json judges."""
    same_model = ["resident_id", "clock", "model_id"]
    before = published[same_model].assign(before=published.age_acceleration)
    rows = scores.merge(residents[["resident_id", "facility_id"]]).merge(before, how="left")
    is_withheld = rows.reason.str.startswith(_WITHHELD, na=False)
    rows = rows.assign(is_withheld=is_withheld, moved=rows.age_acceleration - rows.before)
    groups = rows[is_withheld | rows.reason.isna()].groupby(["facility_id", "clock"])
    withheld, scored = groups.is_withheld.sum(), groups.size()
    profile = {
        "withheld": withheld,
        "scored": scored,
        "withheld_share": share(withheld, scored),
        "median_shift": groups.moved.median().where(groups.moved.count() >= _FEWEST_FOR_A_MEDIAN),
    }
    return pd.DataFrame(profile).rename_axis(["facility_id", "subject"])
