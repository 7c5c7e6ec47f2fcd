"""Fits the ensemble by penalised survival likelihood, in a bounded number of steps."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch

from tgage_jobs.clocks.censoring import count_deaths
from tgage_jobs.clocks.hazard_net.network import (
    EDGES,
    INTERVALS,
    Weights,
    ensemble_hazards,
    exposures,
    initial_weights,
    left_out,
    log_hazards,
)
from tgage_jobs.clocks.interface import Runtime
from tgage_jobs.clocks.panels import hidden_panels
from tgage_jobs.errors import TGAgeError
from tgage_jobs.progress import track

LEARNING_RATE = 0.02
FEATURE_DROPOUT = 0.05
# Precisions of Gaussian priors, so that a cohort with more deaths is smoothed less.
PRIORS = {"hidden": 12.0, "shared": 40.0, "by_interval": 1000.0}
EPOCHS = 50
STEPS = (300, 2000)
BATCH = (256, 1024)
ROWS_FOR_BASELINE = 100_000


def train(
    scaled: np.ndarray,
    cohort: pd.DataFrame,
    folds: np.ndarray,
    measures: Sequence[str],
    seed: int,
    runtime: Runtime,
) -> Weights:
    """Weights in float64, on the CPU. Each member leaves out one fold."""
    rng, device = np.random.default_rng(seed), _device(runtime)
    time, died = cohort["time"].to_numpy(float), cohort["died"].to_numpy(bool)
    weights = {name: w.to(device) for name, w in initial_weights(len(measures), rng).items()}
    weights["baseline"] += np.log(died.sum() / time.sum())
    # The likelihood is per death of a row; the priors count each resident's death once.
    death_rate, deaths = died.mean(), count_deaths(cohort)
    optimiser = torch.optim.Adam(
        [
            {"params": [weight.requires_grad_()], "weight_decay": PRIORS.get(name, 0) / deaths}
            for name, weight in weights.items()
        ]
    )
    batch = int(np.clip(len(cohort) // 100, *BATCH))
    steps = int(np.clip(EPOCHS * len(cohort) // batch, *STEPS))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps)
    for _ in track(range(steps), "Training hazard_net"):
        rows = rng.integers(len(cohort), size=batch)
        inputs, lived, ended, taught = (
            torch.tensor(array, dtype=torch.float32, device=device)
            for array in (
                _with_dropout(scaled[rows], measures, rng),
                exposures(time[rows]),
                _deaths_by_interval(time[rows], died[rows]),
                ~left_out(folds[rows]),
            )
        )
        log_hazard = log_hazards(weights, inputs)
        losses = (log_hazard.exp() * lived - log_hazard * ended) * taught
        loss = losses.sum() / (batch * death_rate)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()

    # Dropout and averaging shift the level: reset it so that each interval expects its own deaths.
    weights = {name: weight.detach().cpu().double() for name, weight in weights.items()}
    rows = rng.permutation(len(cohort))[:ROWS_FOR_BASELINE]
    observed = _deaths_by_interval(time[rows], died[rows]).sum(0)
    expected = (ensemble_hazards(weights, scaled[rows]) * exposures(time[rows])).sum(0)
    weights["baseline"] += torch.tensor(np.log((observed + 1) / (expected + 1)))
    return weights


def _with_dropout(
    scaled: np.ndarray, measures: Sequence[str], rng: np.random.Generator
) -> np.ndarray:
    hidden = hidden_panels(measures, len(scaled), rng)
    hidden |= rng.random(hidden.shape) < FEATURE_DROPOUT
    return np.hstack([scaled[:, :2], np.where(hidden, np.nan, scaled[:, 2:])])


def _deaths_by_interval(time: np.ndarray, died: np.ndarray) -> np.ndarray:
    return died[:, None] & (np.searchsorted(EDGES[1:], time)[:, None] == np.arange(INTERVALS))


def _device(runtime: Runtime) -> str:
    if runtime.device != "cpu" and torch.cuda.is_available():
        return "cuda"
    if runtime.device == "cuda":
        raise TGAgeError("TGAGE_DEVICE is cuda, but torch finds no GPU. Set it to auto or cpu.")
    return "cpu"
