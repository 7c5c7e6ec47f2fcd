"""A refit: cohort, validation, MRDT, a candidate for each clock, then the gate."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from importlib.metadata import version
from typing import Any

import pandas as pd

from tgage_jobs.clocks import gate
from tgage_jobs.clocks.candidates import TRAINING_ROWS, fit_candidate
from tgage_jobs.clocks.censoring import MIN_DEATHS, count_deaths
from tgage_jobs.clocks.holdout import held_out
from tgage_jobs.clocks.interface import Clock, Runtime
from tgage_jobs.clocks.mrdt import fit_mrdt
from tgage_jobs.clocks.registry import USUAL_CLOCKS, Candidate, formula, needs_fit
from tgage_jobs.errors import DamagedModelError, TGAgeError, TooFewDeathsError, TransientError
from tgage_jobs.explaining.explainer import explained
from tgage_jobs.jobs.drift import record_training_cohort
from tgage_jobs.jobs.lifecycle import StoredClocks, recording_failure, start_run
from tgage_jobs.jobs.refit_choices import clocks_to_fit, fitting_runtime
from tgage_jobs.progress import step
from tgage_jobs.quality.suites import Suites
from tgage_jobs.quality.whole_mirror import check_cohort, check_mirror
from tgage_jobs.settings import Settings
from tgage_jobs.warehouse import models, promotions, refit_frames, runs
from tgage_jobs.warehouse.cohort import extract_cohort
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.mirror import read_mirror
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse

log = logging.getLogger(__name__)

# Bounds memory, and still leaves a full training sample once a fifth is held out.
_MOST_MEASURED_ROWS = 1.5 * TRAINING_ROWS
_RECORDED_SETTINGS = {"deaths_complete_through", "landmark_days", "min_age", "seed", "timezone"}
_RECORDED_LIBRARIES = ("tgage", "lifelines", "numpy", "pandas", "tabpfn", "torch")


def refit(
    warehouse: Warehouse,
    as_of: date | None = None,
    clock: str | None = None,
    backbone: str | None = None,
    choices: Mapping[str, str] = {},
) -> Run:
    """A whole refit in this process, on what was known on `as_of`."""
    run = start_refit(warehouse, as_of)
    with recording_failure(warehouse, run):
        names, mrdt = clocks_to_fit(run, clock, choices), {}
        if any(map(needs_fit, names)):
            gather_cohort(warehouse, run)
            validate_cohort(warehouse, run)
            mrdt = estimate_mrdt(warehouse, run)
        for name in names:
            fit_model(warehouse, run, name, mrdt, backbone, choices, by_name=bool(clock))
        return pass_the_gate(warehouse, run)


def start_refit(warehouse: Warehouse, as_of: date | None) -> Run:
    return start_run(warehouse, "refit", as_of)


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
    encounters = _frame(warehouse, run, "encounters")
    # With so few deaths, mending whatever else is wrong would not give a model either.
    hopeless = count_deaths(encounters) < MIN_DEATHS
    with _naming_the_starter(warehouse, TGAgeError if hopeless else TooFewDeathsError):
        check_cohort(
            suites, _frame(warehouse, run, "rows"), counts["rows"], counts["faulty_records"]
        )
        gate.refuse_stopped_deaths(encounters)


def estimate_mrdt(warehouse: Warehouse, run: Run) -> dict[str, float]:
    encounters = _frame(warehouse, run, "encounters")
    with step("Fitting MRDT"), _naming_the_starter(warehouse):
        return fit_mrdt(encounters[~held_out(encounters.resident_id)])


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
    rows = _frame(warehouse, run, "rows")
    with _naming_the_starter(warehouse):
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


def pass_the_gate(warehouse: Warehouse, run: Run) -> Run:
    """Promote each of the run's candidates that nothing speaks against, and end the run."""
    with warehouse.results("promote the models") as connection:
        promotions.lock(connection)
        now = {clock: model.model_id for clock, model in promotions.active(connection).items()}
        active, at_start = _own(connection, now), _own(connection, run.models)
        not_refitted = runs.get(connection, run.run_id).counts.get("not_refitted", {})
        refusals = [f"{clock} was not refitted. {why}" for clock, why in not_refitted.items()]
        for model in promotions.models(connection, run.run_id):
            objections = model.objections
            if objections is None:
                objections = gate.objections(model.record) if needs_fit(model.clock) else []
                if active.get(model.clock) != at_start.get(model.clock):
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


@contextmanager
def _naming_the_starter(
    warehouse: Warehouse, fault: type[TGAgeError] = TooFewDeathsError
) -> Iterator[None]:
    try:
        yield
    except fault as error:
        with warehouse.results("list the models") as connection:
            if warehouse.settings.primary_clock in promotions.active(connection):
                raise
        raise type(error)(
            f"{error}\nUntil there are enough deaths, score with a model fitted on a national "
            "survey: tgage refit --starter"
        ) from None


def _own(connection: Connection, model_ids: dict[str, int]) -> dict[str, int]:
    """Without the starters, which a site's own model neither has to match nor takes after."""
    starters = {model.model_id for model in promotions.models(connection) if model.starter}
    return {clock: model_id for clock, model_id in model_ids.items() if model_id not in starters}


def _frame(warehouse: Warehouse, run: Run, name: str) -> pd.DataFrame:
    with warehouse.results("read the cohort") as connection:
        return refit_frames.read(connection, run.run_id, name)


def _active_clock(warehouse: Warehouse, run: Run, clock: str) -> Clock | None:
    with warehouse.results("list the models") as connection:
        if clock not in _own(connection, run.models):
            return None
    try:
        return StoredClocks(warehouse).load(clock, run.models[clock])
    except DamagedModelError:
        log.warning("The active %s model is damaged, so the candidate is judged alone.", clock)
        return None
