"""The rivals of the paper's Table III, in its order. Each `fit` gives a function of rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd
from numpy.typing import ArrayLike

from tgage_jobs.evaluation.baselines import age_regression, indices, lmage, pcage
from tgage_jobs.evaluation.held_out import NEEDS_ALL, Entry, Scorer, held_out_entry
from tgage_jobs.evaluation.split import Fold

Fit = Callable[[pd.DataFrame, int], Callable[[pd.DataFrame], ArrayLike]]


@dataclass(frozen=True)
class Baseline:
    name: str
    fit: Fit
    is_slow: bool = False
    slow_to_score: bool = False
    note: str = ""


def baselines(encoder: str, device: str) -> list[Baseline]:
    return [
        Baseline("age", lambda *_: indices.age),
        Baseline("comorbidity_index", lambda *_: indices.comorbidity),
        Baseline("healthcare_use_index", lambda *_: indices.healthcare_use),
        Baseline("linear", age_regression.linear),
        Baseline("random_forest", age_regression.random_forest, is_slow=True),
        Baseline("svr", age_regression.support_vectors, is_slow=True),
        Baseline("xgboost", age_regression.boosted_trees, is_slow=True),
        Baseline("neural_network", age_regression.neural_network, is_slow=True),
        Baseline(
            "lmage",
            lmage.LMAge(encoder, device).fit,
            is_slow=True,
            slow_to_score=True,
            note=f"Encoder: {encoder}.",
        ),
        Baseline("pcage_10", partial(pcage.fit, components=10)),
        Baseline("pcage_20", partial(pcage.fit, components=20)),
        Baseline("linage", partial(pcage.fit, components=None)),
    ]


def baseline_entry(baseline: Baseline, folds: Sequence[Fold], seed: int, slow_too: bool) -> Entry:
    if baseline.is_slow and not slow_too:
        return Entry(baseline.name, note=NEEDS_ALL)

    def fit(fold: Fold) -> Scorer:
        predict = baseline.fit(fold.training, seed)
        return lambda rows: pd.DataFrame({"output": predict(rows)}, rows.index, dtype=float)

    return held_out_entry(
        baseline.name, fit, folds, seed, note=baseline.note, slow_to_score=baseline.slow_to_score
    )
