"""Last night at a glance."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from psycopg.rows import dict_row

from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse import promotions, runs
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.promotions import Model
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse


@dataclass(frozen=True)
class Drift:
    as_of: date | None
    operator: list[dict[str, Any]]  # Rows of tgage.drift.
    facilities: list[tuple[str, int, str]]  # A measure, in how many it drifted, and the worst.


@dataclass(frozen=True)
class Status:
    night: Run | None
    refit: Run | None
    models: list[Model]
    census: dict[str, int]
    held: list[tuple[str, int, str]]  # The facility, for how many days, and why.
    drift: Drift


def status(warehouse: Warehouse) -> Status:
    with warehouse.results("read the status") as connection:
        counts = connection.cursor(row_factory=dict_row).execute(read_sql("store/census_counts"))
        held = connection.execute(
            "SELECT facility_id, days_held, held_reason FROM tgage_all.facilities"
            " WHERE days_held > 0 ORDER BY days_held DESC, facility_id"
        )
        return Status(
            night=runs.latest(connection, "score"),
            refit=runs.latest(connection, "refit"),
            models=list(promotions.active(connection).values()),
            census=counts.fetchall()[0],
            held=held.fetchall(),
            drift=_drift(connection),
        )


def _drift(connection: Connection) -> Drift:
    dated = connection.execute("SELECT as_of FROM tgage_all.drift LIMIT 1").fetchone()
    operator = connection.cursor(row_factory=dict_row).execute(
        "SELECT * FROM tgage_all.drift WHERE facility_id IS NULL"
        " ORDER BY aspect DESC, abs(effect) DESC, measure"
    )
    facilities = connection.execute(
        "SELECT measure, count(*), (array_agg(facility_id ORDER BY abs(effect) DESC))[1]"
        " FROM tgage_all.drift WHERE drifted AND facility_id IS NOT NULL"
        " GROUP BY measure ORDER BY count(*) DESC, measure"
    )
    return Drift(dated[0] if dated else None, operator.fetchall(), facilities.fetchall())
