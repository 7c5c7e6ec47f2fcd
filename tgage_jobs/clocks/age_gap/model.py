"""One sex's fitted network, which gives a gap in standard deviations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from tgage_jobs.clocks.age_gap.adjustment import AgeAdjustment, stored_adjustment
from tgage_jobs.clocks.age_gap.network import Network
from tgage_jobs.clocks.age_gap.presets import Preset
from tgage_jobs.clocks.age_gap.scaling import Scaling

_ROWS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class GapModel:
    """The network is in float64 on the CPU, so every worker and batch gives the same gap."""

    network: Network
    scaling: Scaling
    adjustment: AgeAdjustment

    def gaps(self, rows: pd.DataFrame) -> np.ndarray:
        return self.adjustment(raw_gaps(self.network, self.scaling(rows)), rows["age"])

    def owed_to_missing(self, rows: pd.DataFrame, gaps: np.ndarray) -> np.ndarray:
        """How far the rows' gaps lie above those with each missing input measured at its mean."""
        scaled = self.scaling(rows)
        # An input that never varied was masked for everyone in training, and so stays masked.
        is_missing = np.isnan(scaled) & (self.scaling.deviation > 0)
        some, owed = is_missing.any(axis=1), np.zeros(len(rows))
        filled = raw_gaps(self.network, np.where(is_missing, 0, scaled)[some])
        owed[some] = gaps[some] - self.adjustment(filled, rows["age"][some])
        return owed

    def arrays(self) -> dict[str, np.ndarray]:
        weights = self.network.state_dict()
        return {f"network.{name}": each.float().numpy() for name, each in weights.items()} | {
            "mean": self.scaling.mean,
            "deviation": self.scaling.deviation,
            **self.adjustment.arrays(),
        }


def from_arrays(arrays: dict[str, np.ndarray], features: list[str], preset: Preset) -> GapModel:
    with torch.random.fork_rng(devices=[]):
        network = Network(len(features), preset).double()
    network.load_state_dict(
        {name: torch.tensor(arrays[f"network.{name}"]) for name in network.state_dict()}
    )
    scaling = Scaling(("age", *features), arrays["mean"], arrays["deviation"])
    return GapModel(network, scaling, stored_adjustment(arrays))


@torch.no_grad()
def raw_gaps(network: Network, scaled: np.ndarray) -> np.ndarray:
    return torch.cat([network(part) for part in torch.tensor(scaled).split(_ROWS_AT_ONCE)]).numpy()
