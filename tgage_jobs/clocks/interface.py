"""What the jobs ask of a clock, and what a clock asks of a backbone.

Feature rows have `age` (years, in whole months), `sex` ("F" or "M") and one float column for each
of `catalogue.inputs.INPUTS`, NaN where it is unknown. Cohort rows add:

    resident_id, encounter_id   a resident may give several rows; split and resample by resident
    admitted_on, index_date     datetime64; follow-up starts on the index date
    time                        years (of 365.25 days) to death or the end of follow-up, above 0
    died                        whether follow-up ended in death
    lost                        whether it ended because the resident left and no one tracks deaths
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from tgage_jobs.clocks.age_gap.presets import Choices

HORIZONS = (1, 2, 3)
DAYS_PER_YEAR = 365.25


@dataclass(frozen=True)
class Runtime:
    """What this worker offers, and what a fit is asked for."""

    device: str = "auto"
    cache_dir: Path | None = None
    tabpfn_weights: str = "v2"  # "v2", "v3" or the path of a checkpoint file
    tabpfn_estimators: int = 8  # For a new fit. A fitted model keeps its own number.
    age_gap: Choices = field(default_factory=Choices)


@dataclass(frozen=True)
class Stored:
    """A fitted thing as JSON and numeric arrays. Only the arrays may hold training rows."""

    spec: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def arrays_of(self, part: str) -> dict[str, np.ndarray]:
        """Those named `<part>.<name>`, by name."""
        return {
            name.removeprefix(f"{part}."): array
            for name, array in self.arrays.items()
            if name.startswith(f"{part}.")
        }


class Backbone(Protocol):
    """Two risk models fitted on the same rows: with the inputs, and on age and sex alone.

    A backbone's module has `fit(cohort, inputs, seed, runtime)` and `load(stored, runtime)`.
    Both methods give the probability of death by each of `HORIZONS`, one row for each row given.
    """

    @property
    def name(self) -> str: ...

    def risks(self, rows: pd.DataFrame) -> np.ndarray: ...

    def reference_risks(self, rows: pd.DataFrame) -> np.ndarray: ...

    def stored(self) -> Stored: ...


class Clock(Protocol):
    """A fitted clock. A row's score does not depend on the other rows."""

    @property
    def name(self) -> str: ...

    @property
    def backbone_name(self) -> str | None: ...

    @property
    def inputs(self) -> tuple[str, ...]:
        """The feature columns that a score depends on, beside `age` and `sex`."""

    def score(self, rows: pd.DataFrame) -> pd.DataFrame:
        """One row for each given, on the same index.

        The columns are `biological_age`, `age_acceleration`, `risk_1y`, `risk_2y`, `risk_3y`,
        `n_measured`, `basis` and `reason`, which is None unless the row cannot be scored.
        """

    def stored(self) -> Stored: ...
