"""Fits the networks by penalised survival likelihood, in a bounded number of steps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from tgage_jobs.clocks.censoring import count_deaths
from tgage_jobs.clocks.devices import training_device
from tgage_jobs.clocks.hazard_net.network import (
    EDGES,
    INTERVALS,
    MEMBERS,
    Features,
    Weights,
    exposures,
    initial_weights,
    log_hazards,
)
from tgage_jobs.clocks.interface import Runtime
from tgage_jobs.progress import track

LEARNING_RATE = 0.01
# Precisions of Gaussian priors, so that a cohort with more deaths is smoothed less.
PRIORS = {
    "hidden": 12.0,
    "curved": 20.0,
    "linear": 150.0,
    "bent": 80.0,
    "by_interval": 1000.0,
    "gain_by_interval": 5.0,
    "gain_by_age_and_sex": 20.0,
}
EPOCHS = 10
STEPS = (300, 2000)
BATCH = (384, 1024)


@dataclass(frozen=True)
class Outcomes:
    """Of each training row. Member number `fold` never learns from it, nor from its resident."""

    time: np.ndarray
    died: np.ndarray
    fold: np.ndarray
    deaths: int  # Of residents: one death may end several rows.

    @classmethod
    def of(cls, cohort: pd.DataFrame, rng: np.random.Generator) -> "Outcomes":
        resident, ids = pd.factorize(cohort["resident_id"], sort=True)
        fold = rng.permutation(len(ids))[resident] % MEMBERS
        time, died = cohort["time"].to_numpy(float), cohort["died"].to_numpy(bool)
        return cls(time, died, fold, count_deaths(cohort))

    def by_interval(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows × intervals: the years lived, and the deaths."""
        last = np.searchsorted(EDGES[1:], self.time[rows])[:, None] == np.arange(INTERVALS)
        return exposures(self.time[rows]), self.died[rows, None] & last


def train(
    features_of: Callable[[np.ndarray], Features],
    outcomes: Outcomes,
    rng: np.random.Generator,
    runtime: Runtime,
) -> Weights:
    """Weights in float64, on the CPU. `features_of` takes row numbers."""
    device, size = training_device(runtime), len(outcomes.time)
    start = initial_weights(features_of(np.arange(1)), rng)
    start["baseline"] += np.log(outcomes.died.sum() / outcomes.time.sum())
    start["age_and_sex"][:, 0] = 0.8  # A doubling in about nine years.
    weights = {name: weight.to(device).requires_grad_() for name, weight in start.items()}
    # The likelihood is per death of a row; the priors count each resident's death once.
    optimiser = torch.optim.Adam(
        [
            {"params": [weight], "weight_decay": PRIORS.get(name, 0) / outcomes.deaths}
            for name, weight in weights.items()
        ],
        fused=True,
    )
    batch = int(np.clip(size // 100, *BATCH))
    steps = int(np.clip(EPOCHS * size // batch, *STEPS))
    deaths_a_batch = batch * outcomes.died.mean() * (1 - 1 / MEMBERS)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps)
    for _ in track(range(steps), "Training hazard_net"):
        rows = rng.integers(size, size=batch)
        is_taught = (np.arange(MEMBERS)[:, None] != outcomes.fold[rows])[:, :, None]
        lived, ended, taught = (
            torch.tensor(array, dtype=torch.float32, device=device)
            for array in (*outcomes.by_interval(rows), is_taught)
        )
        log_hazard = log_hazards(weights, features_of(rows))
        loss = ((log_hazard.exp() * lived - log_hazard * ended) * taught).sum() / deaths_a_batch
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return {name: weight.detach().cpu().double() for name, weight in weights.items()}
