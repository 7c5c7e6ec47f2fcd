"""First-generation clocks: chronological age, regressed on the 24 measures and sex."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from tgage_jobs.evaluation.baselines.standard_scores import StandardScores, complete_rows

Predict = Callable[[pd.DataFrame], np.ndarray]


def linear(training: pd.DataFrame, seed: int) -> Predict:
    return _fit(LinearRegression(), training, seed)


def random_forest(training: pd.DataFrame, seed: int) -> Predict:
    forest = RandomForestRegressor(200, min_samples_leaf=5, max_features=1 / 3, random_state=seed)
    return _fit(forest, training, seed)


def support_vectors(training: pd.DataFrame, seed: int) -> Predict:
    # Its time grows with the square of the rows.
    return _fit(SVR(), training, seed, most=10_000)


def boosted_trees(training: pd.DataFrame, seed: int) -> Predict:
    from xgboost import XGBRegressor

    trees = XGBRegressor(
        n_estimators=300, learning_rate=0.05, max_depth=4, subsample=0.8, random_state=seed
    )
    return _fit(trees, training, seed)


def neural_network(training: pd.DataFrame, seed: int) -> Predict:
    return _fit(
        MLPRegressor(hidden_layer_sizes=(64, 32), early_stopping=True, random_state=seed),
        training,
        seed,
    )


def _fit(regressor: Any, training: pd.DataFrame, seed: int, most: int = 50_000) -> Predict:
    rows = complete_rows(training, most, seed)
    inputs = StandardScores(rows).with_sex
    model = TransformedTargetRegressor(regressor, transformer=StandardScaler())
    model.fit(inputs(rows), rows["age"])
    return lambda rows: model.predict(inputs(rows))
