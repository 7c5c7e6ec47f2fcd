"""Two ensembles on the same rows: one with the measures, one on age and sex alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from tgage_jobs.clocks.censoring import HORIZON, count_deaths, refuse_short_follow_up
from tgage_jobs.clocks.hazard_net.network import FOLDS, Weights, ensemble_hazards, exposures
from tgage_jobs.clocks.hazard_net.scaling import fit_scaling, scale
from tgage_jobs.clocks.hazard_net.spread import corrected, fit_spread
from tgage_jobs.clocks.hazard_net.training import train
from tgage_jobs.clocks.interface import HORIZONS, Runtime, Stored

ROWS_FOR_SPREAD = 200_000


@dataclass(frozen=True, eq=False)
class HazardNet:
    measures: tuple[str, ...]
    scaling: np.ndarray
    full: Weights
    reference: Weights
    spread: np.ndarray
    name = "hazard_net"

    def risks(self, rows: pd.DataFrame) -> np.ndarray:
        scaled = scale(rows, self.measures, self.scaling)
        hazards = ensemble_hazards(self.full, scaled)
        excess = _excess(hazards, self.reference, scaled)
        return _risks(hazards * np.exp(corrected(excess, self.spread) - excess)[:, None])

    def reference_risks(self, rows: pd.DataFrame) -> np.ndarray:
        return _risks(ensemble_hazards(self.reference, scale(rows, (), self.scaling[:1])))

    def stored(self) -> Stored:
        arrays = {
            f"{model}.{name}": weight.numpy()
            for model, weights in (("full", self.full), ("reference", self.reference))
            for name, weight in weights.items()
        }
        arrays |= {"scaling": self.scaling, "spread": self.spread}
        return Stored({"measures": list(self.measures)}, arrays)


def fit(cohort: pd.DataFrame, measures: Sequence[str], seed: int, runtime: Runtime) -> HazardNet:
    refuse_short_follow_up(cohort)
    seen = tuple(name for name in measures if cohort[name].notna().any())
    scaling = fit_scaling(cohort, seen)
    scaled = scale(cohort, seen, scaling)
    rng = np.random.default_rng([seed, 1])  # Not the stream that training draws from.
    resident, ids = pd.factorize(cohort["resident_id"], sort=True)
    folds = rng.permutation(len(ids))[resident] % FOLDS
    full = train(scaled, cohort, folds, seen, seed, runtime)
    reference = train(scaled[:, :2], cohort, folds, (), seed, runtime)

    sample = rng.permutation(len(cohort))[:ROWS_FOR_SPREAD]
    outcomes = cohort[["resident_id", "time", "died"]].iloc[sample]
    outcomes = outcomes.assign(died=outcomes["died"] & (outcomes["time"] <= HORIZON))
    unseen = ensemble_hazards(full, scaled[sample], folds[sample])
    spread = fit_spread(
        _excess(unseen, reference, scaled[sample]),
        (unseen * exposures(outcomes["time"].to_numpy(float).clip(max=HORIZON))).sum(axis=1),
        outcomes["died"].to_numpy(float),
        rows_per_death=max(outcomes["died"].sum(), 1) / max(count_deaths(outcomes), 1),
    )
    return HazardNet(seen, scaling, full, reference, spread)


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
    measures, arrays = tuple(stored.spec["measures"]), stored.arrays
    return HazardNet(measures, arrays["scaling"], full, reference, arrays["spread"])


def _excess(hazards: np.ndarray, reference: Weights, scaled: np.ndarray) -> np.ndarray:
    usual = ensemble_hazards(reference, scaled[:, :2])
    return np.log(_cumulative(hazards)[:, -1] / _cumulative(usual)[:, -1])


def _cumulative(hazards: np.ndarray) -> np.ndarray:
    return hazards @ exposures(np.array(HORIZONS)).T


def _risks(hazards: np.ndarray) -> np.ndarray:
    return -np.expm1(-_cumulative(hazards))
