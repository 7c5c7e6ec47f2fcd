"""Where a score could fall if the missing routine measures were known.

A refit hides measures from its best-measured rows, and learns how far the clock's score moves.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from tgage_jobs.catalogue import MEASURES, PAPER_MEASURES
from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.explaining.context import age_and_sex, ridge

RATE = 0.9
_PANELS = sorted({MEASURES[name].panel for name in PAPER_MEASURES})
_PAIRS = np.triu_indices(len(_PANELS))
_LEAST_VARIANCE = 0.01  # Years², so that no range has a width of zero.
_PENALTY = 10.0
_LEVELS = np.linspace(0, 1, 101)
_LEAST_TAIL = 0.01


@dataclass(frozen=True, eq=False)
class Ranges:
    """`weights` is inputs by panels: each routine measure's part in what its panel can move."""

    inputs: tuple[str, ...]
    weights: np.ndarray
    variance: np.ndarray
    shift: np.ndarray
    stretch: np.ndarray
    quantiles: np.ndarray

    def around(self, rows: pd.DataFrame, accelerations: np.ndarray) -> np.ndarray:
        """Two columns of years to add to each score. NaN where no routine measure is missing."""
        missing = rows[list(self.inputs)].isna().to_numpy()
        gaps = self._gaps(missing, missing)
        centre, scale = self._centre_and_scale(gaps, _context(rows, accelerations, gaps))
        # The two tails are equal, unless the range has to slide to hold the score itself.
        own = np.interp(-centre / scale, self.quantiles, _LEVELS)
        below = np.clip((1 - RATE) / 2, own - RATE, own).clip(_LEAST_TAIL, 1 - RATE - _LEAST_TAIL)
        low, high = centre + scale * np.interp([below, below + RATE], _LEVELS, self.quantiles)
        ends = np.column_stack([np.minimum(low, -0.01), np.maximum(high, 0.01)])
        return np.where(missing[:, self.weights.any(axis=1)].any(axis=1)[:, None], ends, np.nan)

    def _gaps(self, hidden: np.ndarray, missing: np.ndarray) -> np.ndarray:
        """The part of each panel that is hidden, and whether there is no lab at all."""
        is_lab = np.array([INPUTS[name].is_lab for name in self.inputs])
        return np.column_stack([hidden @ self.weights, missing[:, is_lab].all(1) & is_lab.any()])

    def _deviation(self, gaps: np.ndarray) -> np.ndarray:
        return np.sqrt(_with_pairs(gaps) @ self.variance + _LEAST_VARIANCE)

    def _centre_and_scale(self, gaps: np.ndarray, context: np.ndarray) -> tuple[np.ndarray, ...]:
        deviation = self._deviation(gaps)
        return deviation * (context @ self.shift), deviation * np.exp(context @ self.stretch)


def best_measured(rows: pd.DataFrame, inputs: tuple[str, ...], fewest: int) -> np.ndarray:
    """The rows with every routine measure or, where they are too few, with the most."""
    counts = rows[[name for name in inputs if name in PAPER_MEASURES]].count(axis=1).to_numpy()
    return np.flatnonzero(counts >= np.sort(counts)[-min(fewest, len(counts))])


def with_gaps(
    rows: pd.DataFrame, inputs: tuple[str, ...], rng: np.random.Generator
) -> pd.DataFrame:
    """Each row loses whole panels, all its labs, or some single measures."""
    panel = np.array([INPUTS[name].panel for name in inputs])
    is_lab = np.array([INPUTS[name].is_lab for name in inputs])
    kinds = [is_lab, is_lab & np.isin(panel, _PANELS), *(panel == name for name in _PANELS)]
    kind = rng.integers(len(kinds) + 2, size=len(rows))
    hidden = np.array([*kinds, *np.zeros((2, len(inputs)), bool)])[kind]
    share = rng.uniform(0.03, 0.4, (len(rows), 1)) * (kind >= len(kinds))[:, None]
    hidden |= (rng.random(hidden.shape) < share) & np.isin(inputs, PAPER_MEASURES)
    return rows[["age", "sex"]].join(rows[list(inputs)].mask(hidden))


def fit_ranges(
    whole: pd.DataFrame,
    gapped: pd.DataFrame,
    inputs: tuple[str, ...],
    spreads: np.ndarray,
) -> Ranges:
    """From the same rows before and after `with_gaps`, each with its `age_acceleration`.

    `spreads` is the standard deviation of each input's years.
    """
    panel = np.array([INPUTS[name].panel if name in PAPER_MEASURES else "" for name in inputs])
    weights = (panel[:, None] == np.array(_PANELS)) * (spreads[:, None] ** 2 + 1e-3)
    ranges = Ranges(inputs, weights / weights.sum(axis=0).clip(min=1e-9), *[np.empty(0)] * 4)
    missing = gapped[list(inputs)].isna().to_numpy()
    gaps = ranges._gaps(missing & whole[list(inputs)].notna().to_numpy(), missing)
    has_gap = gaps[:, :-1].any(axis=1)
    moved = (whole.age_acceleration - gapped.age_acceleration).to_numpy()[has_gap]
    context = _context(gapped, gapped.age_acceleration.to_numpy(), gaps)[has_gap]
    gaps = gaps[has_gap]

    # A square's own noise grows with its mean, so each round weighs by the round before.
    variance = np.ones(len(moved))
    for _ in range(4):
        fitted, _ = nnls(_with_pairs(gaps) / variance[:, None], moved**2 / variance)
        ranges = replace(ranges, variance=fitted)
        variance = ranges._deviation(gaps) ** 2 + 0.02 * np.mean(moved**2)
    standard = moved / ranges._deviation(gaps)
    shift = ridge(context, standard, _PENALTY)
    # The constant steadies the logarithm, but each round then goes only part of the way.
    misses, stretch = np.abs(standard - context @ shift), np.zeros(context.shape[1])
    for _ in range(5):
        stretch += ridge(context, np.log(misses / np.exp(context @ stretch) + 0.3), _PENALTY)
    ranges = replace(ranges, shift=shift, stretch=stretch)
    centre, scale = ranges._centre_and_scale(gaps, context)
    return replace(ranges, quantiles=np.quantile((moved - centre) / scale, _LEVELS))


def _with_pairs(gaps: np.ndarray) -> np.ndarray:
    """Panels stand in for each other, so two gaps together cost more than each does alone."""
    return np.hstack([gaps, gaps[:, _PAIRS[0]] * gaps[:, _PAIRS[1]]])


def _context(rows: pd.DataFrame, accelerations: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    level = np.tanh(accelerations / 15)[:, None]
    return np.hstack([age_and_sex(rows), level, level**2, _with_pairs(gaps), gaps * level])
