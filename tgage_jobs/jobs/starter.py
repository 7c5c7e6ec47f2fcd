"""Puts the packaged starter models to use, wherever a site has no model of its own."""

import logging

from tgage_jobs import starter
from tgage_jobs.clocks.registry import CLOCKS, load_clock, needs_fit
from tgage_jobs.jobs.lifecycle import recording_failure, runtime, start_run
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
        for name in [clock] if clock else filter(needs_fit, CLOCKS):
            _install(warehouse, connection, run, name)
        return runs.finish(connection, run.run_id, "succeeded")


def _install(warehouse: Warehouse, connection: Connection, run: Run, name: str) -> None:
    active = promotions.active(connection).get(name)
    if active and not active.starter:
        log.info("The %s clock keeps this site's own model, %s.", name, active.model_id)
        return
    packaged = starter.read(name)
    if active and active.record == packaged.record:
        log.info("The %s clock uses this starter already, as model %s.", name, active.model_id)
        return
    clock = load_clock(name, packaged.stored, runtime(warehouse.settings))
    models.save(connection, run.run_id, clock, packaged.record)
    [model] = [model for model in promotions.models(connection, run.run_id) if model.clock == name]
    promotions.promote(connection, model.model_id, by="refit --starter")
