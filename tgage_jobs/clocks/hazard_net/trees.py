"""Boosted trees of two levels, which predict the log of a row's hazard over the reference's.

XGBoost grows them. They are kept as plain arrays, and scoring needs only NumPy.
"""

import json
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tgage_jobs.clocks.hazard_net.network import MEMBERS
from tgage_jobs.progress import track

TREES = 60  # For each member.
# A threshold is a value that residents have. Were it a step, the last digit of a unit's conversion
# would move their scores. So it is the top of a ramp, of this many standard deviations.
RAMP = 0.1
OPTIONS: dict[str, Any] = {
    "base_score": 0,
    "max_bin": 64,
    "max_delta_step": 1,
    "nthread": 1,  # So that the trees do not depend on the worker.
    "max_depth": 2,
    "learning_rate": 0.2,
    "subsample": 0.6,
    "colsample_bytree": 0.15,
    "min_child_weight": 8,
    "reg_lambda": 20,
}


class Trees(NamedTuple):
    """Members × trees × the root, its left child and its right; or × the four leaves."""

    column: np.ndarray
    threshold: np.ndarray  # A value goes right if it is this or more.
    missing_goes_right: np.ndarray
    leaf: np.ndarray
    ramp: np.ndarray  # Within this much below the threshold, a value goes partly each way.

    def predict(self, table: np.ndarray) -> np.ndarray:
        """Members × rows."""
        # With what is missing once as the least value and once as the greatest.
        columns = np.vstack([np.fmax(table.T, -np.inf), np.fmin(table.T, np.inf)], dtype=np.float32)
        columns = np.ascontiguousarray(columns)
        asked = self.column + table.shape[1] * self.missing_goes_right
        sums = []
        for column, threshold, ramp, leaf in zip(
            asked, self.threshold, self.ramp, self.leaf, strict=True
        ):
            above = (columns[column.T] - threshold.T[:, :, None]) / ramp.T[:, :, None]
            root, left, right = 1 + above.clip(-1, 0)
            # Each leaf as a step from the first, so that the sum is three matrix products.
            sums.append(
                leaf[:, 0].sum()
                + (leaf[:, 1] - leaf[:, 0]) @ (left * (1 - root))
                + (leaf[:, 2] - leaf[:, 0]) @ root
                + (leaf[:, 3] - leaf[:, 2]) @ (right * root)
            )
        return np.array(sums)


def grow(
    table: np.ndarray, expected: np.ndarray, died: np.ndarray, fold: np.ndarray, seed: int
) -> Trees:
    """`expected` is the reference hazard that each row accrued while it was followed."""
    import xgboost

    def poisson(excess: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        due = expected * np.exp(excess)
        return (due - died) * is_taught, due * is_taught

    rows = xgboost.QuantileDMatrix(table, max_bin=OPTIONS["max_bin"])
    members = []
    for member in track(range(MEMBERS), "Growing trees"):
        is_taught = fold != member
        options = OPTIONS | {"seed": seed * MEMBERS + member}
        members.append(from_booster(xgboost.train(options, rows, TREES, obj=poisson)))
    column, threshold, missing_goes_right, leaf = map(np.array, zip(*members, strict=True))
    spreads = np.array([pd.Series(values).std() for values in table.T], np.float32)
    ramps = np.where(spreads > 0, RAMP * spreads, np.float32(1e-6))
    return Trees(column, threshold, missing_goes_right, leaf, ramps[column])


def from_booster(booster: Any) -> list[np.ndarray]:
    """One member's part of each array."""
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    column, threshold, goes_right, leaf = zip(*map(_filled_out, model["trees"]), strict=True)
    return [
        np.array(column, np.int32),
        np.array(threshold, np.float32),
        np.array(goes_right, bool),
        np.array(leaf, np.float32).astype(float),
    ]


def _filled_out(tree: dict[str, Any]) -> tuple[list[Any], ...]:
    """A node that was not split stands for both of its children."""

    def children(node: int) -> list[int]:
        pair = [tree["left_children"][node], tree["right_children"][node]]
        return pair if pair[0] >= 0 else [node, node]

    splits = [0, *children(0)]
    return (
        [tree["split_indices"][node] for node in splits],
        [tree["split_conditions"][node] for node in splits],
        [not tree["default_left"][node] for node in splits],
        [tree["split_conditions"][leaf] for node in splits[1:] for leaf in children(node)],
    )
