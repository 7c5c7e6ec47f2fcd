"""Clocks and backbones by name. A module is imported only when it is used.

A clock's module has `BACKBONES` (the names it can run on, the preferred one first, or none),
`fit(cohort, mrdt, backbone, seed, runtime) -> Candidate` and `load(stored, runtime) -> Clock`.
A fixed formula has its clock as `FORMULA` too, and is neither fitted nor gated.
"""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from tgage_jobs.errors import TGAgeError

if TYPE_CHECKING:
    import pandas as pd

    from tgage_jobs.clocks.interface import Clock, Runtime, Stored


class Listed(NamedTuple):
    """A clock that is `on_request` is first fitted by `refit --clock`, and has no starter.

    Raise `revision` when stored models begin to score otherwise, or nights reuse their old scores.
    """

    module: str
    on_request: bool = False
    revision: int = 0


CLOCKS = {
    "tgage": Listed("tgage_jobs.clocks.tgage"),
    "tgage_plus": Listed("tgage_jobs.clocks.tgage_plus"),
    "phenoage": Listed("tgage_jobs.clocks.phenoage"),
    "age_gap": Listed("tgage_jobs.clocks.age_gap.clock", on_request=True, revision=1),
}
USUAL_CLOCKS = tuple(name for name, listed in CLOCKS.items() if not listed.on_request)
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
    return _module({name: listed.module for name, listed in CLOCKS.items()}, "clock", name)


def needs_fit(name: str) -> bool:
    return not hasattr(clock_module(name), "FORMULA")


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


def formula(name: str) -> Clock:
    """A clock that needs no fit."""
    return clock_module(name).FORMULA


def _module(paths: dict[str, str], kind: str, name: str) -> ModuleType:
    if name not in paths:
        raise TGAgeError(f"There is no {kind} called {name}. Choose from: {', '.join(paths)}.")
    return import_module(paths[name])
