"""Entries for the registered clocks, and for the paper's clock with one part swapped (Table V)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tgage_jobs.clocks import registry
from tgage_jobs.clocks.interface import Backbone, Clock, Runtime
from tgage_jobs.clocks.risk_clock import reasons
from tgage_jobs.evaluation.baselines.survival_models import RIVALS, fit_rival
from tgage_jobs.evaluation.held_out import NEEDS_ALL, Entry, Scorer, held_out_entry
from tgage_jobs.evaluation.split import Fold

PAPER_CLOCK = "tgage"
QUICK_BACKBONE = "hazard_net"

_AGGREGATIONS = {"max": np.max, "min": np.min}
_LEAST_PROBABILITY = 1e-6


class ClockEntries:
    """Fits each clock once for a fold and a backbone, however many tables it is in."""

    def __init__(self, folds: Sequence[Fold], seed: int, runtime: Runtime, slow_too: bool) -> None:
        self._folds, self._seed, self._runtime, self._slow_too = folds, seed, runtime, slow_too
        self._fitted = cache(self._fit)
        self._entry = cache(self._judge)

    def of(self, name: str, backbone: str | None) -> Entry:
        """On `backbone` if the clock has it, and otherwise on its quick or its only one."""
        if registry.CLOCKS[name].on_request and not self._slow_too:
            return Entry(name, note=NEEDS_ALL)
        module = registry.clock_module(name)
        own = [each for each in (backbone, QUICK_BACKBONE) if each in module.BACKBONES]
        return self._entry(name, next(iter([*own, *module.BACKBONES]), None))

    def backbones(self, in_use: str | None) -> list[Entry]:
        def rival(name: str) -> Entry:
            if not self._slow_too and name != "cox":
                return Entry(name, note=NEEDS_ALL)

            def swap(clock: Clock, fold: Fold) -> Any:
                rows = fold.training
                return fit_rival(name, rows[pd.isna(reasons(rows, clock.inputs))], self._seed)

            return self._swapped(name, QUICK_BACKBONE, swap)

        def own(name: str) -> Entry:
            if name in registry.SLOW_BACKBONES and name != in_use and not self._slow_too:
                return Entry(name, note=NEEDS_ALL)
            return replace(self.of(PAPER_CLOCK, name), name=name)

        return [*map(rival, RIVALS), *map(own, sorted(registry.BACKBONES))]

    def aggregations(self, backbone: str | None) -> list[Entry]:
        cumulative = replace(self.of(PAPER_CLOCK, backbone), name="cumulative")

        def other(name: str) -> Entry:
            if cumulative.results is None:
                return replace(cumulative, name=name)
            if cumulative.backbone in registry.SLOW_BACKBONES and not self._slow_too:
                return Entry(name, note=NEEDS_ALL)
            entry = self._swapped(
                name,
                cumulative.backbone,
                lambda clock, _: _Aggregated(clock.backbone, _AGGREGATIONS[name]),
            )
            return replace(entry, backbone=cumulative.backbone)

        return [cumulative, *map(other, _AGGREGATIONS)]

    def _fit(self, name: str, backbone: str | None, fold: Fold) -> Any:
        mrdt = fold.mrdt if registry.needs_fit(name) else {}
        return registry.fit_clock(
            name, fold.training, mrdt, backbone=backbone, seed=self._seed, runtime=self._runtime
        ).clock

    def _judge(self, name: str, backbone: str | None) -> Entry:
        weights = Path(self._runtime.tabpfn_weights).name
        return held_out_entry(
            name,
            lambda fold: _scorer(self._fitted(name, backbone, fold)),
            self._folds,
            self._seed,
            note=f"Weights: {weights}." if backbone == "tabpfn" else "",
            backbone=backbone,
            slow_to_score=backbone in registry.SLOW_BACKBONES,
        )

    def _swapped(self, name: str, backbone: str | None, swap: Callable[[Any, Fold], Any]) -> Entry:
        def fit(fold: Fold) -> Scorer:
            clock = self._fitted(PAPER_CLOCK, backbone, fold)
            return _scorer(replace(clock, backbone=swap(clock, fold), multiplier=None))

        slow = backbone in registry.SLOW_BACKBONES
        return held_out_entry(name, fit, self._folds, self._seed, slow_to_score=slow)


@dataclass(frozen=True)
class _Aggregated:
    """In place of their sum, the greatest or least of the yearly probabilities of death."""

    backbone: Backbone
    pick: Callable[..., np.ndarray]

    def risks(self, rows: pd.DataFrame) -> np.ndarray:
        return self._picked(self.backbone.risks(rows))

    def reference_risks(self, rows: pd.DataFrame) -> np.ndarray:
        return self._picked(self.backbone.reference_risks(rows))

    def _picked(self, risks: np.ndarray) -> np.ndarray:
        yearly = np.diff(risks, prepend=0).clip(_LEAST_PROBABILITY)
        return np.broadcast_to(self.pick(yearly, axis=1, keepdims=True), risks.shape)


def _scorer(clock: Clock) -> Scorer:
    return lambda rows: clock.score(rows).assign(output=lambda scores: scores["biological_age"])
