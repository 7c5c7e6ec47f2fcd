"""Clocks that turn a backbone's two risks into years: log2(R) × MRDT."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import MEASURES, PAPER_MEASURES
from tgage_jobs.clocks.calibration import cumulative_hazards
from tgage_jobs.clocks.interface import HORIZONS, Backbone, Runtime, Stored
from tgage_jobs.clocks.registry import backbone_module

MIN_MEASURES = 3
RISK_COLUMNS = [f"risk_{years}y" for years in HORIZONS]


@dataclass(frozen=True)
class Recipe:
    """What sets one such clock apart. `relative_risk` takes the two three-year risks."""

    name: str
    inputs: tuple[str, ...]
    relative_risk: Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class RiskClock:
    """`inputs` are those of the recipe's that training saw. With no `multiplier`, no risks."""

    recipe: Recipe
    backbone: Backbone
    inputs: tuple[str, ...]
    mrdt: dict[str, float]
    multiplier: float | None

    @property
    def name(self) -> str:
        return self.recipe.name

    @property
    def backbone_name(self) -> str:
        return self.backbone.name

    def score(self, rows: pd.DataFrame) -> pd.DataFrame:
        reason = reasons(rows, self.inputs)
        scorable = pd.isna(reason)
        acceleration = np.full(len(rows), np.nan)
        risks = np.full((len(rows), len(HORIZONS)), np.nan)
        if scorable.any():
            scored = rows[scorable]
            full, reference = self.backbone.risks(scored), self.backbone.reference_risks(scored)
            doublings = np.log2(self.recipe.relative_risk(full[:, -1], reference[:, -1]))
            acceleration[scorable] = doublings * scored["sex"].map(self.mrdt).to_numpy(float)
            if self.multiplier is not None:
                risks[scorable] = -np.expm1(-self.multiplier * cumulative_hazards(full))

        return pd.DataFrame(
            {
                "biological_age": rows["age"].to_numpy(float) + acceleration,
                "age_acceleration": acceleration,
                **dict(zip(RISK_COLUMNS, risks.T, strict=True)),
                **coverage(rows, self.inputs, reason),
            },
            index=rows.index,
        )

    def stored(self) -> Stored:
        backbone = self.backbone.stored()
        spec = {
            "inputs": list(self.inputs),
            "mrdt": self.mrdt,
            "multiplier": self.multiplier,
            "backbone": self.backbone.name,
            "backbone_spec": backbone.spec,
        }
        return Stored(spec, backbone.arrays)


def load(recipe: Recipe, stored: Stored, runtime: Runtime) -> RiskClock:
    spec = stored.spec
    backbone = backbone_module(spec["backbone"]).load(
        Stored(spec["backbone_spec"], stored.arrays), runtime
    )
    return RiskClock(recipe, backbone, tuple(spec["inputs"]), spec["mrdt"], spec["multiplier"])


def coverage(
    rows: pd.DataFrame, inputs: tuple[str, ...], reason: np.ndarray
) -> dict[str, np.ndarray]:
    """The columns of a score that say what it rests on."""
    measured = rows[[name for name in inputs if name in MEASURES]].notna()
    n_measured = measured.sum(axis=1).to_numpy(int)
    beyond_vitals = [name for name in measured if MEASURES[name].panel != "vitals"]
    is_full = measured.reindex(columns=list(PAPER_MEASURES), fill_value=False).all(axis=1)
    basis = np.select(
        [is_full, measured[beyond_vitals].any(axis=1)],
        ["full", "partial"],
        "vitals_only",
    ).astype(object)
    basis[pd.notna(reason)] = None
    return {"n_measured": n_measured, "basis": basis, "reason": reason}


def reasons(rows: pd.DataFrame, inputs: tuple[str, ...], fewest: int = MIN_MEASURES) -> np.ndarray:
    """Why each row cannot be scored, or None. Of the inputs, only measures count."""
    reason = np.full(len(rows), None, object)
    measured = np.zeros(len(rows), int)
    for name in MEASURES.keys() & inputs:
        measured += rows[name].notna().to_numpy()
    reason[measured < fewest] = f"fewer than {fewest} measures"
    reason[~rows["sex"].isin(["F", "M"])] = "sex is not recorded as female or male"
    reason[rows["age"].isna()] = "no birth date"
    return reason
