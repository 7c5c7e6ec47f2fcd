"""PCAge and LinAge (Fong 2024): a Cox model per sex, on age and the measures' components."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from sklearn.decomposition import PCA

from tgage_jobs.clocks.censoring import MIN_DEATHS, count_deaths
from tgage_jobs.clocks.mrdt import SEXES
from tgage_jobs.errors import TooFewDeathsError
from tgage_jobs.evaluation.baselines.standard_scores import StandardScores, complete_rows
from tgage_jobs.evaluation.discrimination import coarse_outcomes

PENALIZER = 0.01


def fit(
    training: pd.DataFrame, seed: int, components: int | None
) -> Callable[[pd.DataFrame], np.ndarray]:
    """Gives log hazards, which rank each sex as its ages would. No `components` makes LinAge."""
    complete = complete_rows(training, 50_000, seed)
    standard = StandardScores(complete)
    axes = np.eye(standard(complete).shape[1])
    if components:
        axes = PCA().fit(standard(complete)).components_[:components].T

    def inputs(rows: pd.DataFrame) -> np.ndarray:
        return np.column_stack([rows["age"], standard(rows) @ axes])

    slopes = {}
    for sex, who in SEXES.items():
        own = complete[complete["sex"] == sex]
        if count_deaths(own) < MIN_DEATHS:
            raise TooFewDeathsError(
                f"It trains on residents with all 24 measures, and fewer than {MIN_DEATHS} such "
                f"{who} died."
            )
        slopes[sex] = fit_cox(inputs(own), own).params_.to_numpy()

    return lambda rows: np.where(
        rows["sex"] == "F", inputs(rows) @ slopes["F"], inputs(rows) @ slopes["M"]
    )


def fit_cox(inputs: np.ndarray, rows: pd.DataFrame) -> CoxPHFitter:
    table = pd.DataFrame(inputs, rows.index).rename(columns=str).join(coarse_outcomes(rows))
    return CoxPHFitter(penalizer=PENALIZER).fit(table, "time", "died")
