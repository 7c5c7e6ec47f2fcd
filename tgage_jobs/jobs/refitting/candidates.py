"""Fits one clock's candidate, and stores it with its record."""

import logging
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from tgage_jobs.clocks.candidates import fit_candidate
from tgage_jobs.clocks.interface import Clock, Runtime
from tgage_jobs.clocks.registry import USUAL_CLOCKS, Candidate, formula, needs_fit
from tgage_jobs.errors import DamagedModelError, TGAgeError, TransientError
from tgage_jobs.explaining.explainer import explained
from tgage_jobs.jobs.lifecycle import StoredClocks
from tgage_jobs.jobs.refitting.choices import fitting_runtime
from tgage_jobs.jobs.refitting.cohort import kept_frame
from tgage_jobs.jobs.refitting.starters import naming_the_starter, without_starters
from tgage_jobs.progress import step
from tgage_jobs.settings import Settings
from tgage_jobs.warehouse import models, runs
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse

log = logging.getLogger(__name__)

_RECORDED_SETTINGS = {"deaths_complete_through", "landmark_days", "min_age", "seed", "timezone"}
_RECORDED_LIBRARIES = ("tgage", "lifelines", "numpy", "pandas", "tabpfn", "torch")


def fit_model(
    warehouse: Warehouse,
    run: Run,
    clock: str,
    mrdt: dict[str, float],
    backbone: str | None,
    choices: Mapping[str, str] = {},
    by_name: bool = True,
) -> None:
    """Store a candidate with its held-out evidence. This is the step that a GPU speeds up."""
    is_extra = not by_name and clock not in USUAL_CLOCKS
    try:
        worker = fitting_runtime(warehouse, run, clock, choices, by_name)
        _fit_and_store(warehouse, run, clock, mrdt, None if is_extra else backbone, worker)
    except TGAgeError as error:
        if not is_extra or isinstance(error, TransientError):
            raise
        # It must not keep the usual clocks from the gate, which reports it.
        with warehouse.results("record the fault") as connection:
            runs.add_counts(connection, run.run_id, {"not_refitted": {clock: str(error)}})


def _fit_and_store(
    warehouse: Warehouse,
    run: Run,
    clock: str,
    mrdt: dict[str, float],
    backbone: str | None,
    worker: Runtime,
) -> None:
    settings = warehouse.settings
    if not needs_fit(clock):
        # Storing the same formula again would give every resident a new row of history.
        if _active_clock(warehouse, run, clock) is None:
            with warehouse.results("store the model") as connection:
                models.save(connection, run.run_id, formula(clock), {"notes": []})
        return
    rows = kept_frame(warehouse, run, "rows")
    with naming_the_starter(warehouse):
        candidate = fit_candidate(
            clock,
            rows,
            mrdt,
            backbone=backbone,
            active=_active_clock(warehouse, run, clock),
            seed=settings.seed,
            runtime=worker,
        )
    with step("Fitting drivers and ranges"):
        candidate = explained(candidate, rows, settings.seed)
    with warehouse.results("store the model") as connection:
        counts = runs.get(connection, run.run_id).counts
        # The candidate may have been given only a sample.
        whole = {name: counts[name] for name in candidate.evidence["cohort"]}
        record = model_record(candidate, mrdt, settings) | {"cohort": whole}
        models.save(connection, run.run_id, candidate.clock, record)


def model_record(
    candidate: Candidate, mrdt: dict[str, float], settings: Settings
) -> dict[str, Any]:
    return {
        **candidate.evidence,
        "mrdt": mrdt,
        "notes": candidate.notes,
        "settings": settings.model_dump(mode="json", include=_RECORDED_SETTINGS),
        "versions": {library: version(library) for library in _RECORDED_LIBRARIES},
    }


def _active_clock(warehouse: Warehouse, run: Run, clock: str) -> Clock | None:
    with warehouse.results("list the models") as connection:
        if clock not in without_starters(connection, run.models):
            return None
    try:
        return StoredClocks(warehouse).load(clock, run.models[clock])
    except DamagedModelError:
        log.warning("The active %s model is damaged, so the candidate is judged alone.", clock)
        return None
