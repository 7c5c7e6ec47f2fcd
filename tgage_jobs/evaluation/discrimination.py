"""The paper's Table III for one model, and the one figure that sums it up."""

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from numpy.typing import ArrayLike

from tgage_jobs.clocks.interface import HORIZONS
from tgage_jobs.evaluation.metrics import concordance, ipcw_auc

SEXES = ("F", "M")


def cox_scores(
    training: pd.DataFrame, training_output: ArrayLike, test: pd.DataFrame, test_output: ArrayLike
) -> np.ndarray:
    """Test rows' log hazards, from a Cox model per sex on a model's output in the training rows."""
    fitting = training[["sex", "time", "died"]].assign(output=np.asarray(training_output, float))
    slopes = {
        sex: CoxPHFitter().fit(rows.drop(columns="sex"), "time", "died").params_["output"]
        for sex, rows in fitting.groupby("sex", observed=True)
    }
    return test["sex"].map(slopes).to_numpy(float) * np.asarray(test_output, float)


def discrimination(rows: pd.DataFrame, score: np.ndarray) -> pd.DataFrame:
    """A row for each sex, with `c_index`, `auc_1y`, `auc_2y` and `auc_3y`."""
    table = {}
    for sex in SEXES:
        own = (rows["sex"] == sex).to_numpy()
        outcome = rows["time"].to_numpy(float)[own], rows["died"].to_numpy(bool)[own]
        table[sex] = {"c_index": concordance(*outcome, score[own])} | {
            f"auc_{years}y": ipcw_auc(*outcome, score[own], years) for years in HORIZONS
        }
    return pd.DataFrame.from_dict(table, orient="index").rename_axis("sex")


def summary_figure(rows: pd.DataFrame, score: np.ndarray) -> float:
    """The mean of the eight figures of `discrimination`. NaN if any cannot be computed."""
    return float(discrimination(rows, score).to_numpy().mean())
