"""Which model each clock uses."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from psycopg.rows import class_row

from tgage_jobs.errors import TGAgeError
from tgage_jobs.warehouse.connections import Connection


@dataclass(frozen=True)
class Model:
    """A row of `tgage.models`."""

    model_id: int
    run_id: int
    clock: str
    backbone: str | None
    as_of: date
    status: str
    objections: list[str] | None
    synthetic: bool
    starter: bool
    record: dict[str, Any]


def models(connection: Connection, run_id: int | None = None) -> list[Model]:
    """All of them, or those of one refit."""
    query = (
        f"SELECT {', '.join(Model.__annotations__)} FROM tgage.models"
        " WHERE run_id = coalesce(%s, run_id) ORDER BY model_id"
    )
    return connection.cursor(row_factory=class_row(Model)).execute(query, [run_id]).fetchall()


def active(connection: Connection) -> dict[str, Model]:
    return {model.clock: model for model in models(connection) if model.status == "active"}


def lock(connection: Connection) -> None:
    """Take turns with other promotions until the transaction ends. Readers do not wait."""
    connection.execute("LOCK TABLE tgage_store.promotion IN EXCLUSIVE MODE")


def record_verdict(connection: Connection, model_id: int, objections: list[str]) -> None:
    connection.execute(
        "INSERT INTO tgage_store.gate_verdict VALUES (%s, %s::text[])", [model_id, objections]
    )


def promote(connection: Connection, model_id: int, by: str) -> None:
    connection.execute(
        "INSERT INTO tgage_store.promotion (model_id, promoted_by) VALUES (%s, %s)", [model_id, by]
    )


def roll_back(connection: Connection, clock: str) -> Model:
    """Withdraw the clock's newest promotion. Returns the model that is then active."""
    lock(connection)
    connection.execute(
        "UPDATE tgage_store.promotion SET rolled_back_at = now() WHERE promotion_id ="
        " (SELECT promotion_id FROM tgage_store.active_model WHERE clock = %s)",
        [clock],
    )
    if earlier := active(connection).get(clock):
        return earlier
    raise TGAgeError(f"The clock {clock} has no earlier model to go back to. See `tgage models`.")
