"""The paper's six losses, with two printed signs put right."""

from collections.abc import Mapping

import torch
from torch import Tensor

WEIGHTS = {
    "reconstruction": 1.0,
    "age": 0.01,
    "distribution": 0.001,
    "consistency": 1.0,
    "contrast": 10.0,
    "mortality": 1.0,
}
R2_WEIGHT = 1.0
FEWEST_DEATHS = 10
_TINY = 1e-12


def total(losses: Mapping[str, Tensor]) -> Tensor:
    return torch.stack([weight * losses[name] for name, weight in WEIGHTS.items()]).sum()


def reconstruction(decoded: Tensor, embedded: Tensor) -> Tensor:
    """Mean squared error. The target is held still, or the embeddings would shrink to meet it."""
    return torch.nn.functional.mse_loss(decoded, embedded.detach())


def age(predicted: Tensor, true: Tensor) -> Tensor:
    """MSE + λ (1 - R²). As printed, it would reward a low R²."""
    error, variance = (predicted - true).square().mean(), true.var(correction=0)
    return error + R2_WEIGHT * error / variance if variance > _TINY else error


def distribution(gaps: Tensor) -> Tensor:
    """Squared MMD from N(0, 1), with the kernel exp(-(a - b)² / 2).

    The normal's side is integrated exactly, so it needs no sample.
    """
    among_gaps = torch.exp(-(gaps[:, None] - gaps).square() / 2).mean()
    with_normal = torch.exp(-gaps.square() / 4).mean() / 2**0.5
    return among_gaps - 2 * with_normal + 3**-0.5


def consistency(gaps: Tensor, with_swapped_ages: Tensor) -> Tensor:
    return (gaps - with_swapped_ages).square().mean()


def contrast(original: Tensor, corrected: Tensor, margin: float) -> Tensor:
    """The mean of max(0, γ - (original - corrected)), over those with something to correct."""
    return (margin - (original - corrected)).relu().sum() / max(len(original), 1)


def mortality(gaps: Tensor, years_to_death: Tensor) -> Tensor:
    """1 + Pearson's r among those who died: the others' years are NaN. Zero with too few."""
    died = ~years_to_death.isnan()
    if died.sum() < FEWEST_DEATHS:
        return gaps.new_zeros(())
    gaps, years = (each[died] - each[died].mean() for each in (gaps, years_to_death))
    return 1 + gaps @ years / (gaps.square().sum() * years.square().sum() + _TINY).sqrt()
