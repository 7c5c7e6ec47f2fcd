"""Puts the packaged starter models to use, wherever a site has no model of its own."""

import logging
from typing import Any

from tgage_jobs import starter
from tgage_jobs.clocks.interface import Clock
from tgage_jobs.clocks.registry import USUAL_CLOCKS, formula, needs_fit
from tgage_jobs.explaining.explainer import load_explained
from tgage_jobs.jobs.lifecycle import recording_failure, runtime, start_run
from tgage_jobs.settings import Settings
from tgage_jobs.warehouse import models, promotions, runs
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse

log = logging.getLogger(__name__)


def install_starters(warehouse: Warehouse, clock: str | None = None) -> Run:
    """Safe to repeat. After an upgrade, a newer starter takes the place of an older one."""
    run = start_run(warehouse, "refit", None)
    with recording_failure(warehouse, run), warehouse.results("store the starter") as connection:
        promotions.lock(connection)
        for name in [clock] if clock else USUAL_CLOCKS:
            _install(warehouse, connection, run, name)
        return runs.finish(connection, run.run_id, "succeeded")


def packaged_clock(name: str, settings: Settings) -> tuple[Clock, dict[str, Any]]:
    """The starter or the formula, with its record."""
    if not needs_fit(name):
        return formula(name), {"notes": []}
    packaged = starter.read(name)
    return load_explained(name, packaged.stored, runtime(settings)), packaged.record


def _install(warehouse: Warehouse, connection: Connection, run: Run, name: str) -> None:
    active = promotions.active(connection).get(name)
    if active and not active.starter and needs_fit(name):
        log.info("The %s clock keeps this site's own model, %s.", name, active.model_id)
        return
    clock, record = packaged_clock(name, warehouse.settings)
    if active and active.record == record:
        log.info("The %s clock uses this starter already, as model %s.", name, active.model_id)
        return
    models.save(connection, run.run_id, clock, record)
    [model] = [model for model in promotions.models(connection, run.run_id) if model.clock == name]
    promotions.promote(connection, model.model_id, by="refit --starter")
