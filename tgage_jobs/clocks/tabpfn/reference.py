"""The age-and-sex model as a table, so that scoring never runs it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class ReferenceTable:
    """Inputs have age in their first column, and sex (0 or 1) in their second."""

    ages: np.ndarray
    risks: np.ndarray  # by sex, age and horizon

    @classmethod
    def tabulate(
        cls, context_ages: np.ndarray, predict: Callable[[np.ndarray], np.ndarray]
    ) -> "ReferenceTable":
        """Every month of age that the context spans, for both sexes."""
        ages = np.arange(round(context_ages.min() * 12), round(context_ages.max() * 12) + 1) / 12
        grid = np.column_stack([np.tile(ages, 2), np.repeat([0.0, 1.0], len(ages))])
        return cls(ages, np.ascontiguousarray(predict(grid)).reshape(2, len(ages), -1))

    def look_up(self, inputs: np.ndarray) -> np.ndarray:
        women, men = (
            np.column_stack([np.interp(inputs[:, 0], self.ages, risk) for risk in table.T])
            for table in self.risks
        )
        return np.where(inputs[:, [1]] == 1, men, women)

    def at_any_age(
        self, predict: Callable[[np.ndarray], np.ndarray], inputs: np.ndarray
    ) -> np.ndarray:
        """Predict at the nearest age that the context spans, and follow Gompertz's law from there.

        TabPFN does not extrapolate. Both models go through this, so that neither's guess at an
        age it never saw shows up as acceleration.
        """
        nearest = inputs.copy()
        nearest[:, 0] = inputs[:, 0].clip(self.ages[0], self.ages[-1])
        hazard_ratio = np.exp(self._gompertz_slope() * (inputs - nearest)[:, [0]])
        return -np.expm1(np.log1p(-predict(nearest)) * hazard_ratio)

    def _gompertz_slope(self) -> float:
        log_hazard = np.log(-np.log1p(-self.risks[:, :, -1])).mean(axis=0)
        return max(0.0, np.polyfit(self.ages, log_hazard, 1)[0])
