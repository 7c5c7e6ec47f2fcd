"""The paper's Table III for one model, and the one figure that sums it up."""

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from numpy.typing import ArrayLike

from tgage_jobs.clocks.interface import HORIZONS
from tgage_jobs.clocks.mrdt import SEXES
from tgage_jobs.evaluation.metrics import concordance, ipcw_auc

FIGURES = ["c_index", *(f"auc_{years}y" for years in HORIZONS)]


def cox_scores(
    training: pd.DataFrame, training_output: ArrayLike, test: pd.DataFrame, test_output: ArrayLike
) -> np.ndarray:
    """Test rows' log hazards, from a Cox model per sex on a model's output in the training rows.

    Each is against the average training row of its sex, so that folds can be pooled.
    """
    fitting = coarse_outcomes(training, years=0.25).assign(
        output=np.asarray(training_output, float)
    )
    by_sex = fitting.groupby(training["sex"].to_numpy())
    slopes = {
        sex: CoxPHFitter().fit(rows, "time", "died").params_["output"] for sex, rows in by_sex
    }
    centres = test["sex"].map(by_sex["output"].mean()).to_numpy(float)
    return test["sex"].map(slopes).to_numpy(float) * (np.asarray(test_output, float) - centres)


def coarse_outcomes(rows: pd.DataFrame, years: float = 1 / 12) -> pd.DataFrame:
    """`died`, and `time` rounded up to a multiple of `years`: lifelines loops over each time."""
    return pd.DataFrame({"time": np.ceil(rows["time"] / years) * years, "died": rows["died"]})


def discrimination(rows: pd.DataFrame, score: np.ndarray) -> pd.DataFrame:
    """A row for each sex, with `c_index`, `auc_1y`, `auc_2y` and `auc_3y`."""
    return pd.DataFrame(_figures_by_sex(rows, score), pd.Index(list(SEXES), name="sex"), FIGURES)


def _figures_by_sex(rows: pd.DataFrame, score: np.ndarray) -> np.ndarray:
    time, died = rows["time"].to_numpy(float), rows["died"].to_numpy(bool)
    men = rows["sex"].to_numpy() == "M"
    return np.array(
        [
            [
                concordance(time[own], died[own], score[own]),
                *(ipcw_auc(time[own], died[own], score[own], years) for years in HORIZONS),
            ]
            for own in (~men, men)
        ]
    )


def summary_figure(rows: pd.DataFrame, score: np.ndarray, among: np.ndarray | None = None) -> float:
    """The mean of the eight figures of `discrimination`, or of those that `among` marks."""
    if among is None:
        return float(_figures_by_sex(rows, score).mean())
    return float(_figures_by_sex(rows, score)[among].mean()) if among.any() else np.nan
