"""A refit: cohort, validation, MRDT, a candidate for each clock, then the gate."""

import logging
from datetime import date
from importlib.metadata import version
from typing import Any

import pandas as pd

from tgage_jobs.clocks import gate
from tgage_jobs.clocks.candidates import fit_candidate
from tgage_jobs.clocks.holdout import held_out
from tgage_jobs.clocks.interface import Clock
from tgage_jobs.clocks.mrdt import fit_mrdt
from tgage_jobs.clocks.registry import CLOCKS
from tgage_jobs.errors import DamagedModelError
from tgage_jobs.jobs.lifecycle import StoredClocks, recording_failure, runtime, start_run
from tgage_jobs.progress import step
from tgage_jobs.quality.suites import Suites
from tgage_jobs.quality.whole_mirror import check_cohort, check_mirror
from tgage_jobs.warehouse import models, promotions, refit_frames, runs
from tgage_jobs.warehouse.cohort import extract_cohort
from tgage_jobs.warehouse.mirror import read_mirror
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse

log = logging.getLogger(__name__)

_RECORDED_SETTINGS = {"deaths_complete_through", "landmark_days", "min_age", "seed", "timezone"}
_RECORDED_LIBRARIES = ("tgage", "lifelines", "numpy", "pandas", "tabpfn", "torch")


def refit(
    warehouse: Warehouse,
    as_of: date | None = None,
    clock: str | None = None,
    backbone: str | None = None,
) -> Run:
    """A whole refit in this process, on what was known on `as_of`."""
    run = start_refit(warehouse, as_of)
    with recording_failure(warehouse, run):
        gather_cohort(warehouse, run)
        validate_cohort(warehouse, run)
        mrdt = estimate_mrdt(warehouse, run)
        for name in [clock] if clock else CLOCKS:
            fit_model(warehouse, run, name, mrdt, backbone)
        return pass_the_gate(warehouse, run)


def start_refit(warehouse: Warehouse, as_of: date | None) -> Run:
    return start_run(warehouse, "refit", as_of)


def gather_cohort(warehouse: Warehouse, run: Run) -> None:
    with step("Checking the mirror"):
        read_mirror(warehouse, run.as_of, "check the mirror", check_mirror)
    cohort = extract_cohort(warehouse, run.as_of)
    counts = {
        "encounters": len(cohort.encounters),
        "rows": len(cohort.rows),
        "left_out": cohort.left_out,
        "faulty_records": cohort.faulty_records,
    }
    with warehouse.results("keep the cohort") as connection:
        refit_frames.save(connection, run.run_id, "encounters", cohort.encounters)
        refit_frames.save(connection, run.run_id, "rows", cohort.rows)
        runs.add_counts(connection, run.run_id, counts)


def validate_cohort(warehouse: Warehouse, run: Run) -> None:
    with warehouse.results("read the run") as connection:
        faulty_records = runs.get(connection, run.run_id).counts["faulty_records"]
    suites = Suites(warehouse.settings.expectations_dir)
    check_cohort(suites, _frame(warehouse, run, "rows"), faulty_records)
    gate.refuse_stopped_deaths(_frame(warehouse, run, "encounters"))


def estimate_mrdt(warehouse: Warehouse, run: Run) -> dict[str, float]:
    encounters = _frame(warehouse, run, "encounters")
    with step("Fitting MRDT"):
        return fit_mrdt(encounters[~held_out(encounters.resident_id)])


def fit_model(
    warehouse: Warehouse, run: Run, clock: str, mrdt: dict[str, float], backbone: str | None
) -> None:
    """Store a candidate with its held-out evidence. This is the step that a GPU speeds up."""
    settings = warehouse.settings
    candidate = fit_candidate(
        clock,
        _frame(warehouse, run, "rows"),
        mrdt,
        backbone=backbone,
        active=_active_clock(warehouse, run, clock),
        seed=settings.seed,
        runtime=runtime(settings),
    )
    record: dict[str, Any] = {
        **candidate.evidence,
        "mrdt": mrdt,
        "notes": candidate.notes,
        "settings": settings.model_dump(mode="json", include=_RECORDED_SETTINGS),
        "versions": {library: version(library) for library in _RECORDED_LIBRARIES},
    }
    with warehouse.results("store the model") as connection:
        models.save(connection, run.run_id, candidate.clock, record)


def pass_the_gate(warehouse: Warehouse, run: Run) -> Run:
    """Promote each of the run's candidates that nothing speaks against, and end the run."""
    with warehouse.results("promote the models") as connection:
        promotions.lock(connection)
        active = {clock: model.model_id for clock, model in promotions.active(connection).items()}
        refusals = []
        for model in promotions.models(connection, run.run_id):
            objections = model.objections
            if objections is None:
                objections = gate.objections(model.record)
                if active.get(model.clock) != run.models.get(model.clock):
                    objections.append("The active model changed while this one was being fitted.")
                promotions.record_verdict(connection, model.model_id, objections)
                if not objections:
                    promotions.promote(connection, model.model_id, by="the gate")
            if objections:
                causes = " ".join(objections)
                refusals.append(f"The gate refused {model.clock} model {model.model_id}. {causes}")
        if refusals:
            return runs.finish(connection, run.run_id, "refused", "\n".join(refusals))
        return runs.finish(connection, run.run_id, "succeeded")


def _frame(warehouse: Warehouse, run: Run, name: str) -> pd.DataFrame:
    with warehouse.results("read the cohort") as connection:
        return refit_frames.read(connection, run.run_id, name)


def _active_clock(warehouse: Warehouse, run: Run, clock: str) -> Clock | None:
    if clock not in run.models:
        return None
    try:
        return StoredClocks(warehouse).load(clock, run.models[clock])
    except DamagedModelError:
        log.warning("The active %s model is damaged, so the candidate is judged alone.", clock)
        return None
