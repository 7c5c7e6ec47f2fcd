"""How health shows in the measures. The figures are model-labelled: plausible, not surveyed."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.clocks.interface import DAYS_PER_YEAR
from tgage_jobs.feeds.synthetic.hazards import HealthLaw


class Trait(NamedTuple):
    """All but `typical` and `spread` are in SDs between residents."""

    typical: float
    spread: float  # The SD, of the logarithm if `skewed`.
    ill_health: float = 0.0  # The correlation with it.
    decline: float = 0.0
    per_decade: float = 0.0
    male: float = 0.0
    noise: float = 0.3  # From one reading to the next.
    skewed: bool = False


TRAITS = {
    "pulse": Trait(73, 9, 0.85, decline=1.5, noise=0.3),
    "sbp": Trait(133, 14, -0.8, decline=-1.1, per_decade=0.15, noise=0.35),
    "dbp": Trait(73, 8, -0.5, per_decade=-0.15, noise=0.5),
    "bmi": Trait(26.5, 0.16, -0.6, per_decade=-0.1, noise=0.04, skewed=True),
    "height": Trait(160, 6.5, per_decade=-0.1, male=2.1, noise=0),
    "hemoglobin": Trait(12.3, 1.4, -0.8, decline=-1.0, per_decade=-0.1, male=0.7, noise=0.2),
    "rdw": Trait(14.2, 0.09, 0.85, decline=1.0, per_decade=0.1, noise=0.2, skewed=True),
    "mcv": Trait(92, 5, per_decade=0.1, noise=0.2),
    "mchc": Trait(32.8, 1.0),
    "platelets": Trait(230, 0.28, skewed=True),
    "wbc": Trait(7.0, 0.27, 0.45, skewed=True),
    "bun": Trait(20, 0.35, 0.8, per_decade=0.25, skewed=True),
    "creatinine": Trait(0.9, 0.28, 0.4, per_decade=0.15, male=0.8, noise=0.2, skewed=True),
    "sodium": Trait(139.5, 2.8, -0.35),
    "potassium": Trait(4.2, 0.38),
    "chloride": Trait(103, 3.2),
    "calcium": Trait(9.2, 0.42),
    "bilirubin": Trait(0.55, 0.4, skewed=True),
    "total_protein": Trait(6.6, 0.55, -0.3),
    "ast": Trait(21, 0.3, skewed=True),
    "alp": Trait(84, 0.3, 0.4, skewed=True),
    "glucose": Trait(106, 0.2, 0.2, per_decade=0.05, noise=0.5, skewed=True),
    "albumin": Trait(3.8, 0.38, -0.5, decline=-0.9, per_decade=-0.15),
    "lymphocyte_pct": Trait(24, 0.3, -0.3, per_decade=-0.1, skewed=True),
    "crp": Trait(3.0, 0.9, 0.35, noise=0.5, skewed=True),
    "hba1c": Trait(5.9, 0.12, per_decade=0.05, noise=0.2, skewed=True),
    "total_cholesterol": Trait(175, 0.2, skewed=True),
    "hdl": Trait(52, 0.26, male=-0.7, skewed=True),
    "adl_dress": Trait(1.7, 0.9, 0.35, per_decade=0.15),
    "adl_eat": Trait(1.0, 0.7, 0.25, decline=0.7),
    "adl_walk": Trait(1.9, 0.9, 0.35, per_decade=0.2),
}
NO_EFFECT = ("platelets", "potassium", "chloride", "calcium", "bilirubin", "ast")
"""Measures of the paper that say nothing of health, age, sex or any other measure."""

DECLINE_RAMP_DAYS = 90


class Bodies:
    """Residents with levels of their own, which they keep from one reading to the next."""

    def __init__(self, residents: pd.Series, law: HealthLaw, rng: np.random.Generator) -> None:
        self._first, self._law, self._rng = residents.min(), law, rng
        count = residents.max() - self._first + 1
        self._own_levels = {name: rng.standard_normal(count) for name in TRAITS}

    def read(self, visits: pd.DataFrame, names: tuple[str, ...]) -> dict[str, np.ndarray]:
        """The named traits at each visit, and the measures that follow from them."""
        day, resident = visits["day"].to_numpy(), visits["resident"].to_numpy() - self._first
        ill_health = np.minimum(self._law.ill_health(visits, day), 4)
        decades = ((day - visits["born"].to_numpy()) / DAYS_PER_YEAR - 76) / 10
        days_declining = np.maximum(day - visits["onset"].to_numpy(), 0)
        decline = np.minimum(days_declining / DECLINE_RAMP_DAYS, 1)
        values = {}
        for name in names:
            trait = TRAITS[name]
            shift = trait.spread * (
                trait.ill_health * ill_health
                + np.sqrt(1 - trait.ill_health**2) * self._own_levels[name][resident]
                + trait.decline * decline
                + trait.per_decade * decades
                + trait.male * ~visits["female"].to_numpy()
                + trait.noise * self._rng.standard_normal(len(visits))
            )
            value = trait.typical * np.exp(shift) if trait.skewed else trait.typical + shift
            values[name] = np.clip(value, *MEASURES[name].possible)
        if "bmi" in values:
            # A decline takes a tenth of the weight in three months, and then 6% a year.
            lost = 0.085 * decline + 0.06 * days_declining / DAYS_PER_YEAR
            values["bmi"] *= 1 - np.minimum(lost, 0.3)
            values["weight"] = values["bmi"] * (values["height"] / 100) ** 2
            values["dbp"] = np.minimum(values["dbp"], values["sbp"] - 15)
        if "hemoglobin" in values:
            values["hematocrit"] = 100 * values["hemoglobin"] / values["mchc"]
            values["rbc"] = 10 * values["hematocrit"] / values["mcv"]
            values["mch"] = values["mcv"] * values["mchc"] / 100
        return values
