"""Rebuilds the packaged starter models from a mirror that holds NHANES."""

from dataclasses import replace
from datetime import date
from math import floor
from pathlib import Path

import numpy as np
import pandas as pd

from tgage_jobs import starter
from tgage_jobs.clocks import gate
from tgage_jobs.clocks.candidates import fit_candidate
from tgage_jobs.clocks.holdout import held_out
from tgage_jobs.clocks.mrdt import fit_mrdt
from tgage_jobs.clocks.registry import USUAL_CLOCKS, clock_module, needs_fit
from tgage_jobs.clocks.risk_clock import RiskClock
from tgage_jobs.errors import TGAgeError
from tgage_jobs.explaining.explainer import explained
from tgage_jobs.jobs.lifecycle import runtime
from tgage_jobs.jobs.refitting.candidates import model_record
from tgage_jobs.quality.whole_mirror import check_mirror
from tgage_jobs.settings import Settings
from tgage_jobs.starter import Starter
from tgage_jobs.warehouse.cohort import extract_cohort
from tgage_jobs.warehouse.mirror import read_mirror
from tgage_jobs.warehouse.servers import Warehouse

_SOURCE = "NHANES 1999 to 2018 with deaths through 2019 (NCHS, public domain)"
_DEATHS_THROUGH = date(2019, 12, 31)
_SETTINGS = {
    "deaths_complete_through": _DEATHS_THROUGH,
    "landmark_days": 0,  # Everyone was examined once, on the day of "admission".
    "min_age": 40,  # Younger people's deaths have little to do with ageing.
    "seed": 0,
}


def build_starters(
    warehouse: Warehouse, directory: Path | None, clock: str | None
) -> list[Starter]:
    settings = warehouse.settings.model_copy(update=_SETTINGS)
    survey = Warehouse(settings)
    read_mirror(survey, _DEATHS_THROUGH, "check the mirror", check_mirror)
    cohort = extract_cohort(survey, _DEATHS_THROUGH)
    _refuse_other_data(cohort.encounters)
    encounters, rows = _of_known_age(cohort.encounters), _of_known_age(cohort.rows)
    mrdt = fit_mrdt(encounters[~held_out(encounters.resident_id)])
    names = [clock] if clock else filter(needs_fit, USUAL_CLOCKS)
    built = [_fit(name, rows, mrdt, settings) for name in names]
    for model in built:
        starter.write(model, directory or starter.DIRECTORY)
    return built


def _top_age(rows: pd.DataFrame) -> np.ndarray:
    """The survey gives this age to everyone who has reached it."""
    return np.where(rows.admitted_on.dt.year < 2007, 85, 80)


def _refuse_other_data(encounters: pd.DataFrame) -> None:
    """A site's own residents must not be shipped, nor credited to the survey."""
    years = encounters.admitted_on.dt.year
    if (years.min(), years.max()) != (1999, 2018) or (
        encounters.age >= _top_age(encounters) + 1
    ).any():
        raise TGAgeError(
            "The mirror does not hold NHANES: admissions from 1999 to 2018, with ages that stop "
            "at 85 before 2007 and at 80 after. See docs/starter.md."
        )


def _of_known_age(rows: pd.DataFrame) -> pd.DataFrame:
    """A 95-year-old listed as 80 would teach the model that the signs of age are disease."""
    examined = rows.index_date == rows.admitted_on
    return rows[examined & (rows.age < _top_age(rows))].reset_index(drop=True)


def _fit(name: str, rows: pd.DataFrame, mrdt: dict[str, float], settings: Settings) -> Starter:
    candidate = fit_candidate(
        name,
        rows,
        mrdt,
        backbone="hazard_net" if clock_module(name).BACKBONES else None,
        active=None,
        seed=settings.seed,
        runtime=runtime(settings),
    )
    clock = candidate.clock
    # The risks of people who live at home are not those of any facility's residents.
    if isinstance(clock, RiskClock):
        clock = replace(clock, multiplier=None)
    candidate = explained(replace(candidate, clock=clock), rows, settings.seed, for_this_site=False)
    record = model_record(candidate, mrdt, settings) | {
        "observed_over_expected": None,
        "recalibration_multiplier": None,
        "starter": {"source": _SOURCE, "ages": [floor(rows.age.min()), floor(rows.age.max()) + 1]},
    }
    if objections := gate.objections(record):
        raise TGAgeError(f"The gate refused the {name} starter. {' '.join(objections)}")
    return Starter(name, candidate.clock.stored(), record)
