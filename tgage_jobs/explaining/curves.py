"""A stand-in for a clock, fitted to its own scores, that is a sum of one term for each input.

    years of an input = gain × (its curve at the value − its usual height at this age and sex)

The gain follows a clock that leans harder on what it has when labs are missing, and one whose
scale flattens among the oldest and the frailest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.explaining.context import age_and_sex, ridge

_KNOTS = [0, 0.005, 0.05, 0.25, 0.5, 0.75, 0.95, 0.995, 1]
_GAINS = (0.2, 3.0)
_SHARED_GAINS = 4
_ROUNDS = 2
_CURVE_PENALTY = 3.0
_GAIN_PENALTY = 100.0


@dataclass(frozen=True, eq=False)
class Curves:
    """Each array but `shared_gain` has a row for each input."""

    inputs: tuple[str, ...]
    knots: np.ndarray
    heights: np.ndarray
    usual: np.ndarray
    gain_without_labs: np.ndarray
    shared_gain: np.ndarray

    def years(self, rows: pd.DataFrame) -> np.ndarray:
        """Rows by inputs: 0 where the input is missing."""
        terms = self.terms(rows)
        return terms * self.gains(rows, terms)

    def terms(self, rows: pd.DataFrame) -> np.ndarray:
        heights = self.heights_at(self.values(rows))
        return np.nan_to_num(heights - age_and_sex(rows) @ self.usual.T)

    def heights_at(self, values: np.ndarray) -> np.ndarray:
        curves = zip(values.T, self.knots, self.heights, strict=True)
        heights = np.column_stack([np.interp(*curve) for curve in curves])
        return np.where(np.isnan(values), np.nan, heights)

    def gains(self, rows: pd.DataFrame, terms: np.ndarray) -> np.ndarray:
        shared = _gain_context(rows, terms) @ self.shared_gain
        own = np.outer(self._labs_missing(rows), self.gain_without_labs)
        return (1 + shared[:, None] + own).clip(*_GAINS)

    def values(self, rows: pd.DataFrame) -> np.ndarray:
        return rows[list(self.inputs)].to_numpy(float)

    def _labs_missing(self, rows: pd.DataFrame) -> np.ndarray:
        labs = [name for name in self.inputs if INPUTS[name].is_lab]
        return rows[labs].isna().to_numpy().sum(axis=1) / max(len(labs), 1)


def fit_curves(rows: pd.DataFrame, inputs: Sequence[str], accelerations: np.ndarray) -> Curves:
    values, people = rows[list(inputs)].to_numpy(float), age_and_sex(rows)
    knots = np.array([_knots(column) for column in values.T])
    bases = [_basis(each) for each in knots]
    owner = np.repeat(np.arange(len(inputs)), [basis.shape[1] for basis in bases])
    columns, means = zip(
        *(_centred(*each, people) for each in zip(values.T, knots, bases, strict=True)), strict=True
    )
    design, rest = np.hstack(columns), _not_from_values(values, inputs, people)

    no_gain = np.zeros(len(inputs)), np.zeros(_SHARED_GAINS)
    curves = Curves(tuple(inputs), knots, np.empty(0), np.empty(0), *no_gain)
    gains = np.ones(values.shape)
    for _ in range(_ROUNDS):
        fitted = ridge(np.hstack([design * gains[:, owner], rest]), accelerations, _CURVE_PENALTY)
        weights = [fitted[: len(owner)][owner == number] for number in range(len(inputs))]
        curves = replace(
            curves,
            heights=np.array([basis @ each for basis, each in zip(bases, weights, strict=True)]),
            usual=np.array([mean @ each for mean, each in zip(means, weights, strict=True)]),
        )
        curves = _anchored(curves, rows, accelerations)
        terms = curves.terms(rows)
        curves = _with_gains(curves, rows, terms, rest, accelerations)
        gains = curves.gains(rows, terms)
    return _anchored(curves, rows, accelerations)


def _anchored(curves: Curves, rows: pd.DataFrame, target: np.ndarray) -> Curves:
    """Move each curve's zero from the mean value to the one that goes with usual risk.

    A few frail people raise the usual risk, so someone of mean values is years younger than their
    age. Each input takes a part of those years in proportion to its part in the scores' variance.
    """
    terms, is_known = curves.terms(rows), ~np.isnan(curves.values(rows))
    gains, known = curves.gains(rows, terms), is_known.sum(axis=0).clip(min=1)
    deviations = (terms - terms.sum(axis=0) / known) * is_known
    parts = (deviations.T @ deviations.sum(axis=1) / known).clip(min=0)
    design = ((gains * is_known) @ parts)[:, None] * age_and_sex(rows)
    offset = ridge(design, target - (terms * gains).sum(axis=1), _CURVE_PENALTY)
    return replace(curves, usual=curves.usual - np.outer(parts, offset))


def _with_gains(
    curves: Curves, rows: pd.DataFrame, terms: np.ndarray, rest: np.ndarray, target: np.ndarray
) -> Curves:
    total = terms.sum(axis=1)
    own = terms * curves._labs_missing(rows)[:, None]
    shared = total[:, None] * _gain_context(rows, terms)
    fitted = ridge(np.hstack([own, shared, 10 * rest]), target - total, _GAIN_PENALTY)
    own_gain, shared_gain, _ = np.split(fitted, np.cumsum([own.shape[1], _SHARED_GAINS]))
    return replace(curves, gain_without_labs=own_gain, shared_gain=shared_gain)


def _gain_context(rows: pd.DataFrame, terms: np.ndarray) -> np.ndarray:
    return np.column_stack([age_and_sex(rows), np.tanh(terms.sum(axis=1) / 20)])


def _knots(values: np.ndarray) -> np.ndarray:
    known = values[~np.isnan(values)]
    return np.quantile(known if len(known) else [0.0], _KNOTS, method="nearest")


def _basis(knots: np.ndarray) -> np.ndarray:
    """Heights at the knots: a step between each two, and a straight line, which a ridge favours."""
    distinct = np.unique(knots)
    steps = (knots[:, None] >= distinct[1:]).astype(float)
    if len(distinct) <= 2:
        return steps
    return np.column_stack(
        [steps, 4 * (knots - knots[0]) / (knots[-2] - knots[1] or np.ptp(knots))]
    )


def _centred(
    values: np.ndarray, knots: np.ndarray, basis: np.ndarray, people: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The basis at each value less its mean for the age and sex, and that mean's coefficients."""
    known = ~np.isnan(values)
    columns = np.zeros((len(values), basis.shape[1]))
    for number, heights in enumerate(basis.T):
        columns[known, number] = np.interp(values[known], knots, heights)
    mean = ridge(people[known], columns[known], 1e-3)
    columns[known] -= people[known] @ mean
    return columns, mean


def _not_from_values(values: np.ndarray, inputs: Sequence[str], people: np.ndarray) -> np.ndarray:
    """What a score owes to age, sex and missing panels. It is fitted so that no input takes it."""
    panels = np.array([INPUTS[name].panel for name in inputs])
    belongs = panels[:, None] == np.unique(panels)
    return np.hstack([people, people[:, 1:2] ** 2, np.isnan(values) @ (belongs / belongs.sum(0))])
