"""The networks' arithmetic. Every weight has the members along its first axis."""

import numpy as np
import torch

MEMBERS = 8
HIDDEN = 32
# In years. Short at first, when mortality is high after admission; later deaths teach too.
EDGES = np.array([0, 0.25, 1, 2, 3, 5, 8, 12, np.inf])
INTERVALS = len(EDGES) - 1

Weights = dict[str, torch.Tensor]
# Rows of plain features, which begin with age and sex, and rows of bends.
Features = tuple[np.ndarray, np.ndarray]


def initial_weights(features: Features, rng: np.random.Generator) -> Weights:
    """Members start apart in their hidden layer, and all predict the base rate."""
    plain, bends = (part.shape[1] for part in features)
    arrays = {
        "hidden": rng.normal(0, plain**-0.5, (MEMBERS, plain, HIDDEN)),
        "hidden_bias": rng.normal(0, 0.5, (MEMBERS, 1, HIDDEN)),
        "curved": np.zeros((MEMBERS, HIDDEN, 1)),
        "linear": np.zeros((MEMBERS, plain, 1)),
        "bent": np.zeros((MEMBERS, bends, 1)),
        "by_interval": np.zeros((MEMBERS, plain, INTERVALS)),
        "gain_by_interval": np.zeros((MEMBERS, 1, INTERVALS)),
        "gain_by_age_and_sex": np.zeros((MEMBERS, 2, 1)),
        "age_and_sex": np.zeros((MEMBERS, 2, 1)),
        "baseline": np.zeros((MEMBERS, 1, INTERVALS)),
    }
    return {name: torch.tensor(array, dtype=torch.float32) for name, array in arrays.items()}


def log_hazards(weights: Weights, features: Features) -> torch.Tensor:
    """Members × rows × intervals, in the weights' precision."""
    plain, bends = (torch.from_numpy(part).to(weights["baseline"]) for part in features)
    hidden = torch.nn.functional.gelu(_each(plain, weights["hidden"]) + weights["hidden_bias"])
    health = (
        _each(plain, weights["linear"]) + _each(bends, weights["bent"]) + hidden @ weights["curved"]
    )
    # The same signs may count for less in later years, and among the oldest.
    gain = _each(plain[:, :2], weights["gain_by_age_and_sex"]).exp()
    return (
        weights["baseline"]
        + _each(plain[:, :2], weights["age_and_sex"])
        + health * gain * weights["gain_by_interval"].exp()
        + _each(plain, weights["by_interval"])
    )


def mean_of_members(outputs: np.ndarray, folds: np.ndarray | None) -> np.ndarray:
    """Over the first axis; or, given each row's fold, of the one member that never saw the row."""
    return outputs.mean(axis=0) if folds is None else outputs[folds, np.arange(len(folds))]


def exposures(time: np.ndarray) -> np.ndarray:
    """Rows × intervals: the years lived in each."""
    return np.clip(time[:, None] - EDGES[:-1], 0, np.diff(EDGES))


def _each(rows: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """One matrix product for all members, where `@` would copy the rows for each."""
    return torch.einsum("ri,mio->mro", rows, weight)
