"""Last night at a glance."""

from dataclasses import dataclass

from psycopg.rows import dict_row

from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse import promotions, runs
from tgage_jobs.warehouse.promotions import Model
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse


@dataclass(frozen=True)
class Status:
    night: Run | None
    refit: Run | None
    models: list[Model]
    census: dict[str, int]
    held: list[tuple[str, int, str]]  # The facility, for how many days, and why.


def status(warehouse: Warehouse) -> Status:
    with warehouse.results("read the status") as connection:
        counts = connection.cursor(row_factory=dict_row).execute(read_sql("store/census_counts"))
        held = connection.execute(
            "SELECT facility_id, days_held, held_reason FROM tgage.facilities"
            " WHERE days_held > 0 ORDER BY days_held DESC, facility_id"
        )
        return Status(
            night=runs.latest(connection, "score"),
            refit=runs.latest(connection, "refit"),
            models=list(promotions.active(connection).values()),
            census=counts.fetchall()[0],
            held=held.fetchall(),
        )
