"""Scores a census with a stored model, running it only where the input or the model changed."""

import pandas as pd

from tgage_jobs.clocks.interface import Clock
from tgage_jobs.clocks.registry import CLOCKS
from tgage_jobs.clocks.risk_clock import RISK_COLUMNS

_RESULTS = {
    "age_acceleration": float,
    **dict.fromkeys(RISK_COLUMNS, float),
    "n_measured": "Int64",
    "basis": object,
    "reason": object,
}


def score_census(
    residents: pd.DataFrame, clock: Clock, model_id: int, published: pd.DataFrame
) -> tuple[pd.DataFrame, int]:
    """One row for each resident, with a score or a reason; and how many scores were computed."""
    scores = pd.DataFrame(
        {
            "resident_id": residents.resident_id,
            "clock": clock.name,
            "model_id": model_id,
            "input_hash": _input_hashes(residents, clock),
        }
    )
    earlier = scores.reset_index().merge(published).set_index("index")
    is_scorable = residents.obstacle.isna()
    reused = earlier[is_scorable[earlier.index]]
    changed = residents[is_scorable].drop(reused.index)

    parts = [reused, residents.obstacle.dropna().to_frame("reason")]
    if len(changed):
        parts.append(clock.score(changed))
    results = pd.concat([part.reindex(columns=list(_RESULTS)).astype(_RESULTS) for part in parts])
    results = results.round({"age_acceleration": 2} | dict.fromkeys(RISK_COLUMNS, 5))
    scores = scores.join(results).assign(
        sex=residents.sex, chronological_age=residents.age.round(2)
    )
    # From the rounded parts, so that what a reader sees adds up.
    scores["biological_age"] = (scores.chronological_age + scores.age_acceleration).round(2)
    return scores, int(scores.reason[changed.index].isna().sum())


def _input_hashes(residents: pd.DataFrame, clock: Clock) -> pd.Series:
    inputs = residents[["age", "sex", *clock.inputs]]
    hashes = pd.util.hash_pandas_object(inputs, index=False).astype("int64")
    return hashes ^ CLOCKS[clock.name].revision
