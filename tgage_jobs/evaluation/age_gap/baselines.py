"""The paper's three rivals. Each is fitted on one sex, and gives a biological age in years."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.stats import linregress
from sklearn.cluster import KMeans
from sklearn.neural_network import MLPRegressor

from tgage_jobs.clocks.age_gap.scaling import fit_scaling
from tgage_jobs.errors import TGAgeError

Predict = Callable[[pd.DataFrame], np.ndarray]

CLUSTERS = 50
_ROWS_A_CLUSTER = 20
# A marker that hardly moves with age adds only noise to KDM's estimate of its own variance.
_KDM_LEAST_CORRELATION = 0.1


def kdm(training: pd.DataFrame, markers: Sequence[str], seed: int) -> Predict:
    """Klemera and Doubal (2006), with age as one more marker, summed over those measured.

    BA = (Σ (x - q) k / s² + age / s²_BA) / (Σ k² / s² + 1 / s²_BA), where each marker's regression
    on age has intercept q, slope k and residual deviation s. s²_BA is kept from training.
    """
    lines = {}
    for name in markers:
        pairs = training[["age", name]].dropna().astype(float)
        if pairs.nunique().min() > 1:
            line = linregress(pairs["age"], pairs[name])
            deviation = pairs[name].std() * np.sqrt(1 - line.rvalue**2)
            lines[name] = line.intercept, line.slope, deviation, abs(line.rvalue)
    lines = {name: line for name, line in lines.items() if line[3] >= _KDM_LEAST_CORRELATION}
    if not lines:
        raise TGAgeError(f"No marker's correlation with age reaches {_KDM_LEAST_CORRELATION}.")
    q, k, s, r = np.array(list(lines.values())).T

    def sums(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        values = rows[list(lines)].to_numpy(float)
        return np.nansum((values - q) * k / s**2, axis=1), ~np.isnan(values) @ (k / s) ** 2

    # The formula for s²_BA counts every marker, so it is taken on the rows that have the most.
    weighted, weights = sums(training)
    fullest = weights >= np.median(weights[weights > 0])
    ages = training["age"].to_numpy(float)[fullest]
    spread = np.var(weighted[fullest] / weights[fullest] - ages)
    typical = (r**2 / np.sqrt(1 - r**2)).sum() / (r / np.sqrt(1 - r**2)).sum()
    noise = (1 - typical**2) / typical**2 * np.ptp(ages) ** 2 / (12 * len(lines))
    # The formula takes ages to be evenly spread, and can go negative where they are not.
    variance = spread - noise if spread > noise else spread

    def predict(rows: pd.DataFrame) -> np.ndarray:
        weighted, weights = sums(rows)
        return (weighted + rows["age"].to_numpy(float) / variance) / (weights + 1 / variance)

    return predict


def ca_cluster(training: pd.DataFrame, features: Sequence[str], seed: int) -> Predict:
    """The mean age of the nearest k-means cluster."""
    scaled = _mean_imputed(training, features)
    count = int(np.clip(len(training) // _ROWS_A_CLUSTER, 2, CLUSTERS))
    clusters = KMeans(count, random_state=seed).fit(scaled(training))
    ages = training["age"].groupby(clusters.labels_).mean()
    return lambda rows: ages[clusters.predict(scaled(rows))].to_numpy(float)


def dnn(training: pd.DataFrame, features: Sequence[str], seed: int) -> Predict:
    """A feed-forward network that regresses age."""
    scaled, ages = _mean_imputed(training, features), training["age"]
    network = MLPRegressor(hidden_layer_sizes=(128, 64, 32), early_stopping=True, random_state=seed)
    network.fit(scaled(training), (ages - ages.mean()) / ages.std())
    return lambda rows: ages.mean() + ages.std() * network.predict(scaled(rows))


def _mean_imputed(training: pd.DataFrame, features: Sequence[str]) -> Predict:
    scaling = fit_scaling(training, features)
    return lambda rows: np.nan_to_num(scaling(rows))
