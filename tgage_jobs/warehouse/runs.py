"""The record of each night and refit, which its later steps and retries work from."""

from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from psycopg.rows import class_row
from psycopg.types.json import Jsonb

from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse.connections import Connection

Kind = Literal["score", "refit"]
Status = Literal["running", "succeeded", "held", "refused", "failed"]


@dataclass(frozen=True)
class Run:
    run_id: int
    as_of: date
    backfill: bool
    synthetic: bool
    primary_clock: str
    models: dict[str, int]
    status: Status
    counts: dict[str, Any]
    message: str | None


def start(
    connection: Connection,
    kind: Kind,
    as_of: date,
    *,
    primary_clock: str,
    synthetic: bool,
    whole_operator: bool = True,
) -> Run:
    parameters = {
        "kind": kind,
        "as_of": as_of,
        "primary_clock": primary_clock,
        "synthetic": synthetic,
        "whole_operator": whole_operator,
    }
    [(run_id,)] = connection.execute(read_sql("store/start_run"), parameters).fetchall()
    return get(connection, run_id)


def get(connection: Connection, run_id: int) -> Run:
    query = f"SELECT {', '.join(Run.__annotations__)} FROM tgage_store.run WHERE run_id = %s"
    [run] = connection.cursor(row_factory=class_row(Run)).execute(query, [run_id]).fetchall()
    return run


def latest(connection: Connection, kind: Kind) -> Run | None:
    [(run_id,)] = connection.execute(
        "SELECT max(run_id) FROM tgage_store.run WHERE kind = %s AND NOT backfill", [kind]
    ).fetchall()
    return run_id and get(connection, run_id)


def add_counts(connection: Connection, run_id: int, counts: dict[str, Any]) -> None:
    connection.execute(
        "UPDATE tgage_store.run SET counts = counts || %s WHERE run_id = %s",
        [Jsonb(counts), run_id],
    )


def finish(connection: Connection, run_id: int, status: Status, message: str | None = None) -> Run:
    connection.execute(
        "UPDATE tgage_store.run SET status = %s, message = %s, finished_at = now()"
        " WHERE run_id = %s",
        [status, message, run_id],
    )
    connection.execute("DELETE FROM tgage_store.refit_frame WHERE run_id = %s", [run_id])
    return get(connection, run_id)
