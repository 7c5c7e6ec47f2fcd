"""Gathers and validates the cohort, keeps it for the later steps, and fits MRDT on it."""

import pandas as pd

from tgage_jobs.clocks import gate
from tgage_jobs.clocks.candidates import TRAINING_ROWS
from tgage_jobs.clocks.censoring import MIN_DEATHS, count_deaths
from tgage_jobs.clocks.holdout import held_out
from tgage_jobs.clocks.mrdt import fit_mrdt
from tgage_jobs.errors import TGAgeError, TooFewDeathsError
from tgage_jobs.jobs.drift import record_training_cohort
from tgage_jobs.jobs.refitting.starters import naming_the_starter
from tgage_jobs.progress import step
from tgage_jobs.quality.suites import Suites
from tgage_jobs.quality.whole_mirror import check_cohort, check_mirror
from tgage_jobs.warehouse import refit_frames, runs
from tgage_jobs.warehouse.cohort import extract_cohort
from tgage_jobs.warehouse.mirror import read_mirror
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse

# Bounds memory, and still leaves a full training sample once a fifth is held out.
_MOST_MEASURED_ROWS = 1.5 * TRAINING_ROWS


def gather_cohort(warehouse: Warehouse, run: Run) -> None:
    with step("Checking the mirror"):
        read_mirror(warehouse, run.as_of, "check the mirror", check_mirror)
    cohort = extract_cohort(warehouse, run.as_of, _MOST_MEASURED_ROWS)
    counts = {
        "encounters": len(cohort.encounters),
        **cohort.size,
        "left_out": cohort.left_out,
        "faulty_records": cohort.faulty_records,
    }
    with warehouse.results("keep the cohort") as connection:
        refit_frames.save(connection, run.run_id, "encounters", cohort.encounters)
        refit_frames.save(connection, run.run_id, "rows", cohort.rows)
        record_training_cohort(connection, run, cohort.rows)
        runs.add_counts(connection, run.run_id, counts)


def validate_cohort(warehouse: Warehouse, run: Run) -> None:
    with warehouse.results("read the run") as connection:
        counts = runs.get(connection, run.run_id).counts
    suites = Suites(warehouse.settings.expectations_dir)
    encounters = kept_frame(warehouse, run, "encounters")
    # With so few deaths, mending whatever else is wrong would not give a model either.
    hopeless = count_deaths(encounters) < MIN_DEATHS
    with naming_the_starter(warehouse, TGAgeError if hopeless else TooFewDeathsError):
        check_cohort(
            suites, kept_frame(warehouse, run, "rows"), counts["rows"], counts["faulty_records"]
        )
        gate.refuse_stopped_deaths(encounters)


def estimate_mrdt(warehouse: Warehouse, run: Run) -> dict[str, float]:
    encounters = kept_frame(warehouse, run, "encounters")
    with step("Fitting MRDT"), naming_the_starter(warehouse):
        return fit_mrdt(encounters[~held_out(encounters.resident_id)])


def kept_frame(warehouse: Warehouse, run: Run, name: str) -> pd.DataFrame:
    with warehouse.results("read the cohort") as connection:
        return refit_frames.read(connection, run.run_id, name)
