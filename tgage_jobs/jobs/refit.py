"""A refit: cohort, validation, MRDT, a candidate for each clock, then the gate."""

from collections.abc import Mapping
from datetime import date

from tgage_jobs.clocks.registry import needs_fit
from tgage_jobs.jobs.lifecycle import recording_failure, start_run
from tgage_jobs.jobs.refitting.candidates import fit_model
from tgage_jobs.jobs.refitting.choices import clocks_to_fit
from tgage_jobs.jobs.refitting.cohort import estimate_mrdt, gather_cohort, validate_cohort
from tgage_jobs.jobs.refitting.promotion import pass_the_gate
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse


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
