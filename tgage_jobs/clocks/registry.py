"""Clocks and backbones by name. A module is imported only when it is used.

A clock's module has `BACKBONES` (the names it can run on, the preferred one first, or none),
`fit(cohort, mrdt, backbone, seed, runtime) -> Candidate` and `load(stored, runtime) -> Clock`.
A fixed formula sets `NEEDS_FIT = False`, and so has no starter model.
"""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from tgage_jobs.errors import TGAgeError

if TYPE_CHECKING:
    import pandas as pd

    from tgage_jobs.clocks.interface import Clock, Runtime, Stored

CLOCKS = {
    "tgage": "tgage_jobs.clocks.tgage",
}
BACKBONES = {
    "tabpfn": "tgage_jobs.clocks.tabpfn",
    "hazard_net": "tgage_jobs.clocks.hazard_net",
}
# A refit gives these only small samples to predict.
SLOW_BACKBONES = frozenset({"tabpfn"})


@dataclass(frozen=True)
class Candidate:
    """A fitted clock, with figures (as JSON) and sentences for its record. Neither names anyone."""

    clock: Clock
    evidence: dict[str, Any]
    notes: list[str]


def clock_module(name: str) -> ModuleType:
    return _module(CLOCKS, "clock", name)


def needs_fit(name: str) -> bool:
    return getattr(clock_module(name), "NEEDS_FIT", True)


def backbone_module(name: str) -> ModuleType:
    return _module(BACKBONES, "backbone", name)


def fit_clock(
    name: str,
    cohort: pd.DataFrame,
    mrdt: dict[str, float],
    *,
    backbone: str | None,
    seed: int,
    runtime: Runtime,
) -> Candidate:
    """Fit on exactly these rows and this backbone, holding nobody out."""
    module = clock_module(name)
    if backbone not in (module.BACKBONES or (None,)):
        raise TGAgeError(
            f"The {name} clock has no backbone called {backbone}. "
            f"It has: {', '.join(module.BACKBONES) or 'none'}."
        )
    return module.fit(cohort, mrdt, backbone, seed, runtime)


def load_clock(name: str, stored: Stored, runtime: Runtime) -> Clock:
    return clock_module(name).load(stored, runtime)


def _module(paths: dict[str, str], kind: str, name: str) -> ModuleType:
    if name not in paths:
        raise TGAgeError(f"There is no {kind} called {name}. Choose from: {', '.join(paths)}.")
    return import_module(paths[name])
