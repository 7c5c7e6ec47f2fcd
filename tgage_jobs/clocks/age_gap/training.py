"""Trains one network with AdamP, and keeps the epoch with the lowest validation loss."""

import math
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from pytorch_optimizer import AdamP
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from tgage_jobs.clocks.age_gap import losses
from tgage_jobs.clocks.age_gap.health import corrected
from tgage_jobs.clocks.age_gap.network import Network, Reading
from tgage_jobs.clocks.age_gap.presets import Preset
from tgage_jobs.clocks.age_gap.scaling import Scaling
from tgage_jobs.clocks.panels import hidden_panels
from tgage_jobs.errors import TGAgeError
from tgage_jobs.progress import track

# Hidden units in one layer of one pass. A batch with more goes through in pieces, which are
# computed again for the gradient: the result is the same, in a fraction of the memory.
UNITS_AT_ONCE = {"cpu": 2**23, "cuda": 2**26}
_VALIDATION_BATCH = 2_000
_LEAST_VARIANCE = 1e-6


class Examples(NamedTuple):
    """Scaled rows as they are and as corrected. The years are NaN for those who did not die."""

    original: Tensor
    corrected: Tensor
    years_to_death: Tensor

    def take(self, rows: np.ndarray) -> "Examples":
        positions = torch.as_tensor(rows, device=self.original.device)
        return Examples(*(part[positions] for part in self))

    def hiding(self, features: np.ndarray) -> "Examples":
        hidden = torch.as_tensor(np.pad(features, ((0, 0), (1, 0))), device=self.original.device)
        original, corrected = (part.masked_fill(hidden, math.nan) for part in self[:2])
        return Examples(original, corrected, self.years_to_death)


def train(
    training: pd.DataFrame,
    validation: pd.DataFrame,
    scaling: Scaling,
    preset: Preset,
    seed: int,
    device: str,
) -> tuple[Network, list[float]]:
    """The network, on the CPU, and the validation loss after each epoch."""
    features, rng = scaling.columns[1:], np.random.default_rng(seed)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        network = Network(len(features), preset).to(device)
    optimiser = AdamP(network.parameters(), lr=preset.learning_rate)
    taught, judged = (examples(rows, scaling, device) for rows in (training, validation))

    history: list[float] = []
    for epoch in track(range(preset.epochs), "Training age_gap"):
        for rows in _epoch(len(training), preset, rng):
            batch = taught.take(rows).hiding(hidden_panels(features, len(rows), rng))
            optimiser.zero_grad()
            losses.total(batch_losses(network, batch, preset, rng)).backward()
            optimiser.step()
        history.append(_validation_loss(network, judged, preset, seed))
        if not math.isfinite(history[-1]):
            raise TGAgeError("Training age_gap diverged. Try again with another TGAGE_SEED.")
        best_epoch = int(np.argmin(history))
        if best_epoch == epoch:
            best = deepcopy(network.state_dict())
        elif epoch - best_epoch >= preset.patience:
            break
    network.load_state_dict(best)
    return network.cpu(), history


def batch_losses(
    network: Network, batch: Examples, preset: Preset, rng: np.random.Generator
) -> dict[str, Tensor]:
    """Chance comes from `rng` alone, so a seed means the same on any device."""
    rows = batch.original
    ages_swapped = torch.cat(
        [batch.take(rng.permutation(len(rows))).original[:, :1], rows[:, 1:]], 1
    )
    has_correction = (rows.nan_to_num() != batch.corrected.nan_to_num()).any(dim=1)
    noise = torch.as_tensor(rng.standard_normal(len(rows))).to(rows)
    at_once = max(UNITS_AT_ONCE[rows.device.type] // (rows.shape[1] * preset.hidden), 1)

    def whole_pass(piece: Tensor) -> Tensor:
        embedded = network.embed(piece)
        latent = network.encode(embedded)
        error = losses.reconstruction(network.decode(latent), embedded)
        return torch.stack([*network.read(latent), error.expand(len(piece))], dim=1)

    *outputs, errors = _in_pieces(whole_pass, rows, at_once).unbind(1)
    age, gap, spread = Reading(*outputs)
    swapped_gap = _in_pieces(network, ages_swapped, at_once)
    corrected_gap = _in_pieces(network, batch.corrected[has_correction], at_once)
    # At the paper's weight, the distribution loss cannot hold the gap to N(0, 1), and the network
    # would meet two other losses by rescaling every gap. So they count in the batch's deviations.
    unit = (gap.var(correction=0) + _LEAST_VARIANCE).sqrt()
    return {
        "reconstruction": errors.mean(),
        "age": losses.age(age, rows[:, 0].nan_to_num()),
        "distribution": losses.distribution(gap + spread * noise),
        "consistency": losses.consistency(gap / unit, swapped_gap / unit),
        "contrast": losses.contrast(
            gap[has_correction] / unit, corrected_gap / unit, preset.margin
        ),
        "mortality": losses.mortality(gap, batch.years_to_death),
    }


def _in_pieces(function: Callable[[Tensor], Tensor], rows: Tensor, at_once: int) -> Tensor:
    if len(rows) <= at_once:
        return function(rows)
    return torch.cat(
        [checkpoint(function, part, use_reentrant=False) for part in rows.split(at_once)]
    )


def years_to_death(rows: pd.DataFrame) -> np.ndarray:
    """Less its trend with the index date, and NaN for those who did not die.

    Whoever came late and has died, died soon. Left in, that teaches the network to date a record
    by its lab's drift and gaps, and to call everyone measured this year old.
    """
    died, years = rows["died"].to_numpy(bool), np.full(len(rows), np.nan)
    days = rows["index_date"].to_numpy("datetime64[D]")[died].astype(float)
    design, time = np.column_stack([np.ones_like(days), days]), rows["time"].to_numpy(float)[died]
    years[died] = time - design @ np.linalg.lstsq(design, time)[0]
    return years


def examples(rows: pd.DataFrame, scaling: Scaling, device: str) -> Examples:
    inputs = rows[list(scaling.columns)]
    parts = scaling(inputs), scaling(corrected(inputs)), years_to_death(rows)
    return Examples(*(torch.tensor(part, dtype=torch.float32, device=device) for part in parts))


def _epoch(count: int, preset: Preset, rng: np.random.Generator) -> Iterator[np.ndarray]:
    for _ in range(math.ceil(preset.rows_an_epoch[0] / count)):
        yield from _batches(count, preset.batch, preset, rng)


def _batches(count: int, size: int, preset: Preset, rng: np.random.Generator) -> list[np.ndarray]:
    """Of even sizes, since a last batch of a few rows would give a wild correlation."""
    rows = rng.permutation(count)[: preset.rows_an_epoch[1]]
    return np.array_split(rows, math.ceil(len(rows) / size))


@torch.no_grad()
def _validation_loss(network: Network, judged: Examples, preset: Preset, seed: int) -> float:
    # The same batches, swaps and noise each time, so that only the network differs.
    rng = np.random.default_rng(seed)
    totals = [
        losses.total(batch_losses(network, judged.take(rows), preset, rng))
        for rows in _batches(len(judged.original), _VALIDATION_BATCH, preset, rng)
    ]
    return float(torch.stack(totals).mean())
