"""The ensemble's arithmetic. Every weight has the members along its first axis."""

import numpy as np
import torch

MEMBERS = 8
FOLDS = 8
HIDDEN = 64
ROWS_A_CHUNK = 1024
# In years. Short at first, when mortality is high after admission; later deaths teach too.
EDGES = np.array([0, 0.25, 1, 2, 3, 5, 8, 12, np.inf])
INTERVALS = len(EDGES) - 1

Weights = dict[str, torch.Tensor]


def initial_weights(measures: int, rng: np.random.Generator) -> Weights:
    """Members start apart in their hidden layer, and all predict the base rate."""
    inputs = 2 + 2 * measures
    arrays = {
        "hidden": rng.normal(0, (2 + measures) ** -0.5, (MEMBERS, inputs, HIDDEN)),
        "hidden_bias": rng.normal(0, 0.5, (MEMBERS, 1, HIDDEN)),
        "shared": np.zeros((MEMBERS, inputs + HIDDEN, 1)),
        "by_interval": np.zeros((MEMBERS, inputs + HIDDEN, INTERVALS)),
        "baseline": np.zeros((MEMBERS, 1, INTERVALS)),
    }
    return {name: torch.tensor(array, dtype=torch.float32) for name, array in arrays.items()}


def log_hazards(weights: Weights, scaled: torch.Tensor) -> torch.Tensor:
    """Members × rows × intervals, from rows of age, sex and measures, NaN where missing."""
    inputs = torch.cat([scaled.nan_to_num(), scaled[:, 2:].isnan()], dim=1)
    hidden = torch.nn.functional.gelu(inputs @ weights["hidden"] + weights["hidden_bias"])
    linear, curved = (weights["shared"] + weights["by_interval"]).split(
        [inputs.shape[1], hidden.shape[2]], dim=1
    )
    return weights["baseline"] + inputs @ linear + hidden @ curved


def ensemble_hazards(
    weights: Weights, scaled: np.ndarray, folds: np.ndarray | None = None
) -> np.ndarray:
    """Rows × intervals: the geometric mean of all members, or of those that left out a row's fold.

    It is in the precision of float64 weights.
    """
    hazards = np.empty((len(scaled), INTERVALS))
    for start in range(0, len(scaled), ROWS_A_CHUNK):
        chunk = slice(start, start + ROWS_A_CHUNK)
        members = log_hazards(weights, torch.tensor(scaled[chunk], dtype=torch.float64)).numpy()
        asked = True if folds is None else left_out(folds[chunk])
        hazards[chunk] = np.exp(members.mean(axis=0, where=asked))
    return hazards


def left_out(folds: np.ndarray) -> np.ndarray:
    """Members × rows × 1: whether the member never learns from the row."""
    return (np.arange(MEMBERS)[:, None] % FOLDS == folds)[:, :, None]


def exposures(time: np.ndarray) -> np.ndarray:
    """Rows × intervals: the years lived in each."""
    return np.clip(time[:, None] - EDGES[:-1], 0, np.diff(EDGES))
