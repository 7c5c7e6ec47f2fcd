"""Turns feature rows into the networks' inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.clocks.hazard_net.derived import with_derived
from tgage_jobs.clocks.panels import hidden_panels

AGE_SCALE = 10.0  # Years. A decade moves the log hazard by about one, at any site.
TAIL = 0.001
SINGLE_DROPOUT = 0.1


def raw_values(rows: pd.DataFrame, inputs: Sequence[str]) -> np.ndarray:
    """Columns of age, sex (1 for a man, -1 for a woman) and the inputs."""
    values = np.empty((len(rows), 2 + len(inputs)), np.float32)
    values[:, 1] = np.where(rows["sex"] == "M", 1, -1)
    for column, name in [(0, "age"), *enumerate(inputs, start=2)]:
        values[:, column] = rows[name]
    return values


def with_dropout(values: np.ndarray, inputs: Sequence[str], rng: np.random.Generator) -> np.ndarray:
    hidden = hidden_panels(inputs, len(values), rng)
    hidden |= rng.random(hidden.shape, np.float32) < SINGLE_DROPOUT
    return np.hstack([values[:, :2], np.where(hidden, np.nan, values[:, 2:])])


@dataclass(frozen=True, eq=False)
class Encoder:
    """`columns` are those of `with_derived` that varied in training.

    `scaling` has, for each: its centre, spread, two limits, and the means of its level and bend.
    """

    inputs: tuple[str, ...]
    typical_age: float
    columns: np.ndarray
    scaling: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, inputs: Sequence[str]) -> "Encoder":
        columns, scaling = [], []
        for number, column in enumerate(with_derived(values, inputs).T[2:], start=2):
            known = column[~np.isnan(column)].astype(float)
            if len(known) == 0:
                continue
            low, q1, median, q3, high = np.quantile(known, [TAIL, 0.25, 0.5, 0.75, 1 - TAIL])
            if low < high:
                limits = (median, (q3 - q1) / 1.349 or high - low, low, high)
                level = _level(known, *limits)
                columns.append(number)
                scaling.append((*limits, level.mean(), _bend(level - level.mean()).mean()))
        typical_age = float(np.median(values[:, 0]))
        return cls(tuple(inputs), typical_age, np.array(columns, int), np.reshape(scaling, (-1, 6)))

    def encode(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the result of `with_derived`: the plain features, and the bends.

        The first are age, sex, each column's level, and the share of each panel that is missing.
        A bend lets a column's effect be U-shaped. What is missing is at the training mean, 0.
        """
        *limits, mean_level, mean_bend = self.scaling.T
        level = _level(table[:, self.columns].astype(float), *limits) - mean_level
        missing = np.isnan(table[:, 2 : 2 + len(self.inputs)]) @ self._panels
        plain = np.hstack([self.age_and_sex(table), _or_zero(level), missing])
        return plain, _or_zero(_bend(level) - mean_bend)

    def age_and_sex(self, values: np.ndarray) -> np.ndarray:
        return (values[:, :2] - np.array([self.typical_age, 0])) / np.array([AGE_SCALE, 1])

    @cached_property
    def _panels(self) -> np.ndarray:
        panels = np.array([INPUTS[name].panel for name in self.inputs])
        belongs = panels[:, None] == np.unique(panels)
        return belongs / belongs.sum(axis=0)


def _level(values: np.ndarray, *limits: np.ndarray) -> np.ndarray:
    """`asinh` draws in the tails."""
    centre, spread, low, high = limits
    return np.arcsinh((values.clip(low, high) - centre) / spread)


def _bend(level: np.ndarray) -> np.ndarray:
    return np.sqrt(level * level + 0.25)


def _or_zero(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), 0, values)
