"""The age_gap clock: each sex's gap, in years."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from tgage_jobs.clocks.age_gap.health import died_of_external_cause
from tgage_jobs.clocks.age_gap.model import GapModel, from_arrays
from tgage_jobs.clocks.age_gap.presets import PRESETS, Choices, Preset
from tgage_jobs.clocks.censoring import count_deaths
from tgage_jobs.clocks.devices import training_device
from tgage_jobs.clocks.interface import Runtime, Stored
from tgage_jobs.clocks.registry import Candidate
from tgage_jobs.clocks.risk_clock import RISK_COLUMNS, coverage, reasons

BACKBONES = ()
GATED_AT_EQUAL_AGE = True
# The paper's shares for training and validation. The gate holds out its own residents.
SHARES = (70, 15)
# Where an input was seldom missing in training, the network takes its lack for illness. No
# count of measures tells when: one model adds years for a missing weight, another none for no labs.
MOST_OWED_TO_MISSING = 0.5  # Standard deviations.
TOO_THIN = "too much is missing from the record for a sound gap"


@dataclass(frozen=True, eq=False)
class AgeGapClock:
    """`models` and `years_per_deviation` are by sex. It gives no risks."""

    inputs: tuple[str, ...]
    models: dict[str, GapModel]
    years_per_deviation: dict[str, float]
    choices: Choices
    preset: Preset
    name = "age_gap"
    backbone_name = None

    def score(self, rows: pd.DataFrame) -> pd.DataFrame:
        reason = reasons(rows, self.inputs)
        years = np.full(len(rows), np.nan)
        for sex, model in self.models.items():
            own = pd.isna(reason) & rows["sex"].isin([sex]).to_numpy()
            gaps = model.gaps(rows[own])
            is_sound = np.abs(model.owed_to_missing(rows[own], gaps)) <= MOST_OWED_TO_MISSING
            years[own] = np.where(is_sound, gaps * self.years_per_deviation[sex], np.nan)
            reason[own] = np.where(is_sound, np.array(None), TOO_THIN)
        return pd.DataFrame(
            {
                "biological_age": rows["age"].to_numpy(float) + years,
                "age_acceleration": years,
                **dict.fromkeys(RISK_COLUMNS, np.nan),
                **coverage(rows, self.inputs, reason),
            },
            index=rows.index,
        )

    def stored(self) -> Stored:
        spec = {
            "inputs": list(self.inputs),
            "years_per_deviation": self.years_per_deviation,
            "choices": asdict(self.choices),
            "preset": asdict(self.preset),
        }
        arrays = {
            f"{sex}.{name}": array
            for sex, model in self.models.items()
            for name, array in model.arrays().items()
        }
        return Stored(spec, arrays)


def fit(
    cohort: pd.DataFrame, mrdt: dict[str, float], backbone: None, seed: int, runtime: Runtime
) -> Candidate:
    # A night needs neither the optimiser nor scikit-learn.
    from tgage_jobs.clocks.age_gap.fitting import fit_gaps, fit_years, split_residents

    choices, device = runtime.age_gap, training_device(runtime)
    is_external = died_of_external_cause(cohort)
    rows = cohort[~is_external]
    training, validation = split_residents(rows, SHARES, seed)
    fitted = fit_gaps(training, validation, choices, seed, device)
    years = fit_years(fitted, rows, seed)
    evidence = {
        "choices": asdict(choices),
        "device": device,
        "features": list(fitted.features),
        "external_deaths_left_out": count_deaths(cohort[is_external]),
        "training_by_sex": fitted.record,
        "years_per_deviation": years,
    }
    clock = AgeGapClock(fitted.features, fitted.models, years, choices, PRESETS[choices.preset])
    return Candidate(clock, evidence, [])


def load(stored: Stored, runtime: Runtime) -> AgeGapClock:
    spec = stored.spec
    preset, years = Preset(**spec["preset"]), spec["years_per_deviation"]
    models = {sex: from_arrays(stored.arrays_of(sex), spec["inputs"], preset) for sex in years}
    return AgeGapClock(tuple(spec["inputs"]), models, years, Choices(**spec["choices"]), preset)
