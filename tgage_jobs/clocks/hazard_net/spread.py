"""Keeps the size of accelerations honest, by what happened to residents a member never saw.

A row's excess is the log of its three-year cumulative hazard over that of its age and sex. A fit
overstates it, most of all among the healthy, whose few deaths hardly bind the likelihood. A rising
broken line, fitted to out-of-fold excesses, maps it to what the deaths bear out.
"""

import numpy as np
from scipy.optimize import minimize

KNOT_QUANTILES = (0.15, 0.35, 0.55, 0.75, 0.9)
LEAST_SLOPE = 0.05  # Above zero, so that residents of one age and sex keep their order.
# Standard deviations of Gaussian priors: of a slope about 1, and of its change at a knot.
SLOPE_PRIOR = 1.0
BEND_PRIOR = 0.25


def fit_spread(
    excess: np.ndarray, expected: np.ndarray, died: np.ndarray, rows_per_death: float
) -> np.ndarray:
    """The knots, then the line's value at 0, then each segment's slope.

    `expected` is the hazard that each row would have accrued in three years with no excess.
    """
    knots = np.quantile(excess, KNOT_QUANTILES)
    segments = _segments(excess, knots)
    bends = np.diff(np.eye(len(knots) + 1), axis=0)
    precision = np.eye(len(knots) + 1) / SLOPE_PRIOR**2 + bends.T @ bends / BEND_PRIOR**2

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        corrected = segments @ line
        due, pull = expected * np.exp(corrected), precision @ (line[1:] - 1)
        return (
            (due.sum() - corrected @ died) / rows_per_death + pull @ (line[1:] - 1) / 2,
            (due - died) @ segments / rows_per_death + np.append(0, pull),
        )

    unchanged = np.append(0, np.ones(len(knots) + 1))
    bounds = [(None, None)] + [(LEAST_SLOPE, None)] * (len(knots) + 1)
    line = minimize(loss, unchanged, jac=True, bounds=bounds, method="L-BFGS-B").x
    return np.concatenate([knots, line])


def corrected(excess: np.ndarray, spread: np.ndarray) -> np.ndarray:
    knots, line = np.split(spread, [len(KNOT_QUANTILES)])
    return _segments(excess, knots) @ line


def _segments(excess: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """A column of ones, then how much of the way from 0 to each excess lies in each segment."""
    low, high = np.append(-np.inf, knots), np.append(knots, np.inf)
    lengths = excess[:, None].clip(low, high) - np.clip(0, low, high)
    return np.column_stack([np.ones(len(excess)), lengths])
