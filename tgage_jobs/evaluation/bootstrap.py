"""Intervals for a metric, and for the difference between two scores on the same residents."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tgage_jobs.progress import track

RESAMPLES = 200

Metric = Callable[[pd.DataFrame, np.ndarray], float]


class Interval(NamedTuple):
    """An estimate and its 95% limits."""

    estimate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.estimate:.3f} ({self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True)
class Draws:
    """For each score, the metric on the rows as they are and then on each resample."""

    figures: dict[str, np.ndarray]

    def of(self, name: str) -> Interval:
        return _interval(self.figures[name])

    def lead(self, name: str, over: str) -> Interval:
        return _interval(self.figures[name] - self.figures[over])


def paired_bootstrap(
    metric: Metric, rows: pd.DataFrame, scores: Mapping[str, ArrayLike], seed: int
) -> Draws:
    """Resample residents, each with all their rows, and judge every score on the same resamples.

    `metric` is given the rows' `sex`, `age`, `time` and `died`, and a score.
    """
    rng = np.random.default_rng(seed)
    resident, ids = pd.factorize(rows["resident_id"], sort=True)
    outcomes = rows.filter(["sex", "age", "time", "died"])
    arrays = [np.asarray(score, float) for score in scores.values()]
    figures = [[metric(outcomes, score) for score in arrays]]
    for _ in track(range(RESAMPLES), "Resampling residents"):
        times_drawn = np.bincount(rng.integers(len(ids), size=len(ids)), minlength=len(ids))
        drawn = np.repeat(np.arange(len(rows)), times_drawn[resident])
        resample = outcomes.iloc[drawn]
        figures.append([metric(resample, score[drawn]) for score in arrays])
    return Draws(dict(zip(scores, np.array(figures).T, strict=True)))


def _interval(figures: np.ndarray) -> Interval:
    """From the standard error, which settles in far fewer resamples than percentiles do."""
    estimate, margin = float(figures[0]), 1.96 * float(np.nanstd(figures[1:], ddof=1))
    return Interval(estimate, estimate - margin, estimate + margin)
