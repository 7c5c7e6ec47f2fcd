"""Two ensembles on the same rows: one with the measures, one on age and sex alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from tgage_jobs.clocks.censoring import refuse_short_follow_up
from tgage_jobs.clocks.hazard_net.network import Weights, ensemble_hazards, exposures
from tgage_jobs.clocks.hazard_net.scaling import fit_scaling, scale
from tgage_jobs.clocks.hazard_net.training import train
from tgage_jobs.clocks.interface import HORIZONS, Runtime, Stored


@dataclass(frozen=True, eq=False)
class HazardNet:
    measures: tuple[str, ...]
    scaling: np.ndarray
    full: Weights
    reference: Weights
    name = "hazard_net"

    def risks(self, rows: pd.DataFrame) -> np.ndarray:
        return _risks(self.full, scale(rows, self.measures, self.scaling))

    def reference_risks(self, rows: pd.DataFrame) -> np.ndarray:
        return _risks(self.reference, scale(rows, (), self.scaling[:1]))

    def stored(self) -> Stored:
        arrays = {
            f"{model}.{name}": weight.numpy()
            for model, weights in (("full", self.full), ("reference", self.reference))
            for name, weight in weights.items()
        }
        return Stored({"measures": list(self.measures)}, arrays | {"scaling": self.scaling})


def fit(cohort: pd.DataFrame, measures: Sequence[str], seed: int, runtime: Runtime) -> HazardNet:
    refuse_short_follow_up(cohort)
    seen = tuple(name for name in measures if cohort[name].notna().any())
    scaling = fit_scaling(cohort, seen)
    scaled = scale(cohort, seen, scaling)
    return HazardNet(
        seen,
        scaling,
        full=train(scaled, cohort, seen, seed, runtime),
        reference=train(scaled[:, :2], cohort, (), seed, runtime),
    )


def load(stored: Stored, runtime: Runtime) -> HazardNet:
    """Scoring runs on the CPU whatever the runtime offers, so every worker gives the same score."""
    full, reference = (
        {
            name.removeprefix(prefix): torch.tensor(array)
            for name, array in stored.arrays.items()
            if name.startswith(prefix)
        }
        for prefix in ("full.", "reference.")
    )
    return HazardNet(tuple(stored.spec["measures"]), stored.arrays["scaling"], full, reference)


def _risks(weights: Weights, scaled: np.ndarray) -> np.ndarray:
    return -np.expm1(-ensemble_hazards(weights, scaled) @ exposures(np.array(HORIZONS)).T)
