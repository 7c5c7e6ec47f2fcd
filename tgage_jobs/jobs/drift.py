"""Drift: a refit records what is usual, and each night is compared with that."""

import logging
from dataclasses import asdict
from datetime import timedelta

import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.drift import deaths, measures
from tgage_jobs.drift.reference import Reference, fit_references
from tgage_jobs.jobs.lifecycle import safe_message
from tgage_jobs.warehouse import drift
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.mirror import read_mirror
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse

log = logging.getLogger(__name__)

# Deaths reach the record late, so the newest days would look too safe.
_REPORTING_DELAY = timedelta(days=60)
_DECIMALS = 3


def record_training_cohort(connection: Connection, refit: Run, rows: pd.DataFrame) -> None:
    _save(connection, refit.run_id, "the training cohort", fit_references(rows))


def check_drift(warehouse: Warehouse, night: Run) -> None:
    """The scores are published already, so a fault here is logged and does not fail the night."""
    try:
        with warehouse.results("read the run") as connection:
            if not drift.is_due(connection, night):
                return
        found = [_measures(warehouse, night), _deaths(warehouse, night)]
        with warehouse.results("write the drift") as connection:
            rows = pd.concat(found, ignore_index=True).round(_DECIMALS)
            drift.replace(connection, night.as_of, rows)
    except Exception as error:
        log.warning("Drift was not checked. %s", safe_message(error))


def _measures(warehouse: Warehouse, night: Run) -> pd.DataFrame:
    with warehouse.results("read the published measures") as connection:
        census = drift.published_census(connection)
        if census.empty:
            return census
        refit_id = drift.refit_of(connection, night.models[night.primary_clock])
        # A starter was not fitted here, and residents are bound to differ from a survey. So where
        # there is no cohort, the site is compared with its own first night of each measure.
        known = {measure for measure, _, _ in drift.references(connection, refit_id)}
        first_seen = fit_references(census, [name for name in MEASURES if name not in known])
        _save(connection, refit_id, f"the night of {night.as_of}", first_seen)
        stored = drift.references(connection, refit_id)
    rows = measures.compare(census, {name: Reference(**summary) for name, _, summary in stored})
    sources = {name: source for name, source, _ in stored}
    return rows.assign(compared_with=rows.measure.map(sources)) if len(rows) else rows


def _deaths(warehouse: Warehouse, night: Run) -> pd.DataFrame:
    reported_through = night.as_of - _REPORTING_DELAY
    with warehouse.results("keep the published risks") as connection:
        drift.take_turn(connection)
        drift.keep_forecasts(connection, night)
        forecasts = drift.forecasts(connection, reported_through)
    if forecasts.empty:
        return pd.DataFrame()
    followed = read_mirror(
        warehouse, reported_through, "count the deaths", lambda m: drift.with_outcomes(m, forecasts)
    )
    return deaths.compare(followed)


def _save(
    connection: Connection, refit_id: int, source: str, references: dict[str, Reference]
) -> None:
    summaries = {measure: asdict(reference) for measure, reference in references.items()}
    drift.save_references(connection, refit_id, source, summaries)
